"""Puts Python agents under Pausepoint's Pause button. docs/python.md is the manual."""

from pausepoint._agent import Agent, Budget, Retry, agent
from pausepoint._attach import attach
from pausepoint._client import AsyncClient, Client, Doubt, Hold, Run, RunStatus, RunSummary, StreamItem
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
from pausepoint._execution.step_end import Continuation
from pausepoint._http_client.client import pausable_http_client
from pausepoint._worker.worker import Worker
from pausepoint._wrappers import call, current_effect, effect

__all__ = [
    "Agent",
    "AsyncClient",
    "Budget",
    "ChildFailedError",
    "ChildKilledError",
    "Client",
    "Context",
    "Continuation",
    "Doubt",
    "EffectRejectedError",
    "Happened",
    "Hold",
    "Message",
    "NotAChildError",
    "PausepointError",
    "Retry",
    "Run",
    "RunStatus",
    "RunSummary",
    "StreamItem",
    "SyncContext",
    "Usage",
    "Worker",
    "agent",
    "attach",
    "call",
    "current_effect",
    "effect",
    "maybe_performed",
    "not_performed",
    "pausable_http_client",
]
