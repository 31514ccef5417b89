"""The gate holds the repeat of an unknown effect for a person. An idempotent or reconcilable one needs none."""

import json
import threading
from dataclasses import dataclass, field

from pausepoint._attach.reports import Report
from pausepoint._attach.run import AttachedRun
from pausepoint._attach.session import EffectRef

_MOST_KEPT = 1000


@dataclass
class Attempts:
    """The attempts under one idempotency key."""

    idempotency_key: str
    unknown: list[tuple[AttachedRun, EffectRef]] = field(default_factory=list)

    def settle(self, end: Report) -> None:
        while self.unknown:
            run, effect = self.unknown.pop()
            run.report_late(effect, end)


class UnknownAttempts:
    """One that has been forgotten is only left to the operator."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_effect: dict[str, Attempts] = {}

    def take(self, name: str, details: object) -> Attempts | None:
        """Of two equal effects at once, only the first is the repeat."""
        with self._lock:
            return self._by_effect.pop(_identity(name, details), None) if self._by_effect else None

    def keep(self, name: str, details: object, attempts: Attempts) -> None:
        del attempts.unknown[:-_MOST_KEPT]
        with self._lock:
            self._by_effect[_identity(name, details)] = attempts
            if len(self._by_effect) > _MOST_KEPT:
                del self._by_effect[next(iter(self._by_effect))]


def _identity(name: str, details: object) -> str:
    return json.dumps([name, details], sort_keys=True)
