from collections.abc import Callable
from typing import Literal

from pausepoint._execution.stop import Stop
from pausepoint._time import After, Cancel, ms_since
from pausepoint._wire import Note

WaitingOn = Literal["effects", "calls", "untracked_code", "clean_up", "checkpoint"]

_LOOK_EVERY_SECONDS = 0.25
"""A quicker drain gets no note, because `stopped` carries the same facts."""
_SLOW_CLEAN_UP_LOOKS = 5


class Drain:
    """Tells the server what a slow stop is waiting on. It works from timers, so a blocked loop cannot delay it."""

    def __init__(
        self,
        stop: Stop,
        after: After,
        waiting_on: Callable[[], WaitingOn],
        note: Callable[[Note], None],
        warn: Callable[[str, str], None],
    ) -> None:
        self.waited_on: WaitingOn | None = None
        self.drain_ms: int | None = None
        """Set once nothing of the run is in flight."""
        self._stop = stop
        self._after = after
        self._waiting_on = waiting_on
        self._note = note
        self._warn = warn
        self._cancel_look: Cancel | None = None
        self._last_noted: object = None
        self._clean_up_looks = 0
        self._is_closed = False

    def begin(self) -> None:
        if self._cancel_look or self._is_closed or not self._stop.is_timed:
            return
        if self._waiting_on() == "effects":
            self.waited_on = "effects"
        self._cancel_look = self._after(_LOOK_EVERY_SECONDS, self._look)

    def close(self) -> None:
        self._is_closed = True
        if self._cancel_look:
            self._cancel_look()

    def _look(self) -> None:
        if not self._stop.is_timed:
            return
        self._cancel_look = self._after(_LOOK_EVERY_SECONDS, self._look)
        waiting_on = self._waiting_on()
        if waiting_on == "clean_up":
            self._clean_up_looks += 1
            if self._clean_up_looks == _SLOW_CLEAN_UP_LOOKS:
                self._warn("slow_unwinding", "its function")
        elif waiting_on != "checkpoint":
            self.waited_on = waiting_on
        if self._last_noted != (waiting_on, self._stop.cause):
            self._last_noted = (waiting_on, self._stop.cause)
            drained = {} if self.drain_ms is None else {"drainMs": self.drain_ms}
            since = ms_since(self._stop.signalled_at)
            self._note({"type": "draining", "waitingOn": waiting_on, "sinceSignalMs": since, **drained})
