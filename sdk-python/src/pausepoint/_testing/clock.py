from collections.abc import Callable
from dataclasses import dataclass

from pausepoint._time import After, Cancel, now


@dataclass(eq=False)
class _Timer:
    due_at: float
    callback: Callable[[], None]


class SkippingClock:
    """Runs at the real speed, and can be put forward when there is nothing to do but wait. Hold the lock to use it."""

    def __init__(self, after: After) -> None:
        self._after = after
        self._timers: dict[_Timer, Cancel] = {}
        self._skipped = 0.0

    def now(self) -> float:
        return now() + self._skipped

    def after(self, seconds: float, callback: Callable[[], None]) -> Cancel:
        timer = _Timer(self.now() + seconds, callback)
        self._arm(timer)
        return lambda: self._disarm(timer)

    def skip(self) -> None:
        """Jumps to the next timer, if there is one, and fires it."""
        if not self._timers:
            return
        first, *later = sorted(self._timers, key=lambda timer: timer.due_at)
        self._skipped += max(0, first.due_at - self.now())
        for timer in later:
            self._arm(timer)
        self._fire(first)

    def _arm(self, timer: _Timer) -> None:
        self._disarm(timer)
        self._timers[timer] = self._after(timer.due_at - self.now(), lambda: self._fire(timer))

    def _disarm(self, timer: _Timer) -> None:
        if cancel := self._timers.pop(timer, None):
            cancel()

    def _fire(self, timer: _Timer) -> None:
        self._disarm(timer)
        timer.callback()
