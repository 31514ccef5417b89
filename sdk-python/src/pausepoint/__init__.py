"""Puts Python agents under Pausepoint's Pause button. docs/python.md is the manual."""

from pausepoint._agent import Agent, Budget, Retry, agent
from pausepoint._context import Context, Message, SyncContext
from pausepoint._errors import (
    ChildFailedError,
    ChildKilledError,
    EffectRejectedError,
    NotAChildError,
    PausepointError,
    maybe_performed,
    not_performed,
)
from pausepoint._execution.requests import Happened, Usage
from pausepoint._worker.worker import Worker
from pausepoint._wrappers import call, current_effect, effect

__all__ = [
    "Agent",
    "Budget",
    "ChildFailedError",
    "ChildKilledError",
    "Context",
    "EffectRejectedError",
    "Happened",
    "Message",
    "NotAChildError",
    "PausepointError",
    "Retry",
    "SyncContext",
    "Usage",
    "Worker",
    "agent",
    "call",
    "current_effect",
    "effect",
    "maybe_performed",
    "not_performed",
]
