import time
from collections.abc import Callable
from typing import cast

from pausepoint._execution.env import OnAnswer, WorkerEnv
from pausepoint._execution.execution import Execution
from pausepoint._testing.memory_run import MemoryRun
from pausepoint._testing.memory_step import SentItem
from pausepoint._testing.points import Disturbance
from pausepoint._wire import Answer, Item, Note
from pausepoint._worker.background import Background

_CALL_HEAD_START_SECONDS = 0.002


class MemoryLink:
    """Joins one execution to a run in memory. It answers from a thread of its own, as a worker's connection does."""

    can_send_ahead = False
    """The function would otherwise race with the disturbance, and a trial would differ from one time to the next."""

    def __init__(
        self,
        run: MemoryRun,
        epoch: int,
        env: WorkerEnv,
        background: Background,
        disturbance_at: Callable[[SentItem], Disturbance | None],
    ) -> None:
        self.execution = Execution(run.id, epoch, env, self)
        self.notes: list[Note] = []
        self.is_cut = False
        self._run = run
        self._background = background
        self._disturbance_at = disturbance_at

    def send(self, item: Item, on_answer: OnAnswer) -> None:
        self._background.post(lambda: self._receive(cast(SentItem, item), on_answer))

    def hurry(self) -> None:
        """No item waits."""

    def note(self, note: Note) -> None:
        self.notes.append(note)

    def cut(self, reason: str) -> None:
        """Nothing more is stored, as if the worker had crashed."""
        self.is_cut = True
        self._run.step.worker_lost()
        self.execution.stop.revoke(reason)

    def _receive(self, item: SentItem, on_answer: OnAnswer) -> None:
        disturbance = None if self.is_cut else self._disturbance_at(item)
        if disturbance and item["type"] == "call_started":
            # The call's function is to be interrupted, so it must have begun.
            time.sleep(_CALL_HEAD_START_SECONDS)
        with self._background.lock:
            on_answer(self._answer(item, disturbance))

    def _answer(self, item: SentItem, disturbance: Disturbance | None) -> Answer:
        if disturbance == "pause":
            self._run.is_held = True
            self.execution.stop.signal("pause")
        elif disturbance == "crash":
            self.cut("lost")
        if not self.is_cut:
            answer = self._run.apply(item)
            if disturbance != "crash_once_stored":
                return answer
            self.cut("lost")
        elif item["type"] == "effect_ended":
            self._run.step.witness(item)
        return {"type": "revoked", "reason": "lost"}
