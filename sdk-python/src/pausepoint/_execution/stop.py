from collections.abc import Callable
from typing import Literal

from pausepoint._execution.requests import display_text
from pausepoint._time import now
from pausepoint._wire import Item, present

Cause = Literal["park", "handover", "pause"]

_WEAKEST_FIRST: list[Cause] = ["park", "handover", "pause"]


class Stop:
    """Why an execution must stop, if it must. A stop is never taken back, and only a stronger cause replaces one."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.is_requested = False
        self.cause: Cause | None = None
        self.signalled_at = 0.0
        self.blocked: Item | None = None
        self.revoked: str | None = None
        """The reason, if the run is no longer this worker's."""
        self._on_change = on_change

    @property
    def is_timed(self) -> bool:
        """Whether the server measures it against the agent's budget."""
        return self.cause in ("pause", "handover") and not self.revoked

    @property
    def aborts_effects(self) -> bool:
        return self.revoked in ("killed", "aborted")

    def signal(self, cause: Cause) -> None:
        if self.cause is None or _WEAKEST_FIRST.index(cause) > _WEAKEST_FIRST.index(self.cause):
            self.cause = cause
            self.signalled_at = now()
            self._changed()

    def block(self, code: str, message: str, mismatch: dict[str, str] | None = None) -> None:
        if not self.blocked:
            self.blocked = present(type="blocked", code=code, message=display_text(message), mismatch=mismatch)
            self._changed()

    def revoke(self, reason: str) -> None:
        if not self.aborts_effects:
            self.revoked = reason
            self._changed()

    def _changed(self) -> None:
        self.is_requested = True
        self._on_change()
