"""Clocks and durations. Durations are seconds everywhere but on the wire."""

import math
import random
import sys
import time
from collections.abc import Callable
from datetime import timedelta

Duration = float | timedelta
Cancel = Callable[[], None]
After = Callable[[float, Callable[[], None]], Cancel]
"""Sets a timer from any thread."""


def now() -> float:
    """A monotonic clock that also counts the time for which the machine was suspended, where the system has one."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


def seconds_of(what: str, duration: Duration) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        raise TypeError(f"{what} must be a number of seconds or a timedelta, not {duration!r}")
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{what} must be finite and not negative, not {duration!r}")
    return seconds


def ms_of(seconds: float) -> int:
    return round(seconds * 1000)


def ms_since(moment: float) -> int:
    return ms_of(now() - moment)


def backoff(failures: int, first: float, longest: float) -> float:
    """Doubles with each failure. It is shortened at random, so that many workers do not try again together."""
    return min(first * 2.0 ** min(failures - 1, 60), longest) * random.uniform(0.75, 1)
