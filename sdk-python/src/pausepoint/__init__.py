"""Puts Python agents under Pausepoint's Pause button. docs/python.md is the manual."""

from pausepoint._errors import (
    ChildFailedError,
    ChildKilledError,
    EffectRejectedError,
    NotAChildError,
    PausepointError,
    maybe_performed,
    not_performed,
)

__all__ = [
    "ChildFailedError",
    "ChildKilledError",
    "EffectRejectedError",
    "NotAChildError",
    "PausepointError",
    "maybe_performed",
    "not_performed",
]
