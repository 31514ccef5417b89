"""One effect's way through one run's gate, as the effect's own thread and the run's thread share it."""

from collections.abc import Mapping

from pausepoint._attach.reports import Report
from pausepoint._attach.session import EffectRef
from pausepoint._execution.promise import Promise
from pausepoint._time import now


class Passage:
    def __init__(self, question: Mapping[str, object], *, key: str, waits: bool) -> None:
        self.question = question
        self.key = key
        self.waits = waits
        """Whether a held effect is asked for again."""
        self.answer = Promise[EffectRef | Exception | None]()
        """The admitted effect, the refusal, or None for a held effect that does not wait."""
        self.ended = Promise[Report]()
        """The effect's thread must give it, whatever becomes of the effect."""
        self.begin_by = 0.0
        """On `now()`. It is 0 while no admission is in force."""

    @property
    def may_begin(self) -> bool:
        """A process that was frozen may find an admission for which a pause no longer waits."""
        return now() < self.begin_by
