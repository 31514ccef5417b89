"""The SDK's errors, and the marks that say what an effect's error proves."""

from typing import Literal, TypeVar

_Failure = TypeVar("_Failure", bound=BaseException)

Mark = Literal["not_performed", "maybe_performed"]
_MARK = "__pausepoint_mark__"
"""It is kept straight in `__dict__`, since an error may be frozen or have a `__getattr__` that raises."""


class PausepointError(Exception):
    """An error of the SDK's own, or a refusal by the server. Tell them apart by `code`."""

    def __init__(self, code: str, message: str, *, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
        """The HTTP status, if the server answered."""


class EffectRejectedError(PausepointError):
    """An operator rejected the effect, so it was not carried out."""

    def __init__(self, message: str, *, reason: str) -> None:
        super().__init__("effect_rejected", message)
        self.reason = reason


class ChildFailedError(PausepointError):
    """The child run failed, so it has no result."""

    def __init__(self, message: str, *, run_id: str | None) -> None:
        super().__init__("child_failed", message)
        self.run_id = run_id


class ChildKilledError(PausepointError):
    """The child run was killed, so it has no result."""

    def __init__(self, message: str, *, run_id: str | None) -> None:
        super().__init__("child_killed", message)
        self.run_id = run_id


class NotAChildError(PausepointError):
    """A run asked to join a run that it has not spawned."""

    def __init__(self, message: str, *, run_id: str | None) -> None:
        super().__init__("not_a_child", message)
        self.run_id = run_id


def not_performed(error: _Failure) -> _Failure:
    """Marks an effect's error as proof that nothing happened, so that a retry may do the effect again.

    Use it for a refusal by the other system, and never for a time-out or a broken connection.
    """
    vars(error)[_MARK] = "not_performed"
    return error


def maybe_performed(error: _Failure) -> _Failure:
    """Marks an effect's error as no proof either way, so that the effect is unknown even if the agent catches it.

    Time-outs, broken connections, 502 and 504 are recognised without it.
    """
    vars(error)[_MARK] = "maybe_performed"
    return error


def describe_error(name: str | None, message: str) -> str:
    """Many exceptions have no message, or one that says little without the class, as a KeyError's does."""
    return ": ".join(filter(None, (name, message)))


def mark_of(error: BaseException) -> Mark | None:
    mark: Mark | None = vars(error).get(_MARK)
    return mark
