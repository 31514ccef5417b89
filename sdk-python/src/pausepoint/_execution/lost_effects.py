"""Warns of the effects that a step's code meant to do, and that never reached the gate."""

import threading
from collections.abc import Callable


class LostEffects:
    """Its methods take the lock themselves."""

    def __init__(self, lock: threading.RLock, warn: Callable[[str, str], None]) -> None:
        self._lock = lock
        self._warn = warn
        self._unawaited: dict[str, None] = {}
        self._has_succeeded = False

    def refused(self, name: str, why: str) -> None:
        """A framework may tell only the model of the error. Viewers read `why`, so it must hold no argument."""
        self.report(f'the effect "{name}" was refused, because {why}')

    def never_awaited(self, what: str) -> None:
        """A pause or an error drops the coroutines that were still to be awaited, so this counts only on success."""
        with self._lock:
            self._unawaited[what] = None
            if self._has_succeeded:
                self.step_succeeded()

    def step_succeeded(self) -> None:
        with self._lock:
            self._has_succeeded = True
            unawaited, self._unawaited = self._unawaited, {}
            for what in unawaited:
                self.report(f"{what} was never awaited")

    def report(self, subject: str) -> None:
        with self._lock:
            self._warn("effect_not_done", subject)
