"""All of a worker's executions, including those that are fetching their assignment or draining.

One run may have several, while those of older epochs drain. Plain methods expect the lock to be held.
"""

import contextvars
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pausepoint._execution.env import WorkerEnv
from pausepoint._execution.execution import Execution
from pausepoint._execution.promise import Promise
from pausepoint._wire import Assignment
from pausepoint._worker.run_queue import RunQueue

_log = logging.getLogger("pausepoint")

_IDLE_SECONDS = 30
_IDLE_WHEN_FULL_SECONDS = 0.2
"""A full worker parks a run much sooner, because another may need the slot, perhaps this one's child."""
_TIMER_HORIZON_SECONDS = 5
"""A run whose next timer is due sooner is not parked, because it would have to be replayed almost at once."""


@dataclass(frozen=True)
class Slot:
    execution: Execution
    queue: RunQueue

    def revoke(self, reason: str) -> None:
        self.execution.stop.revoke(reason)
        self.queue.revoke(reason)

    def abandon(self) -> None:
        """Effects in flight keep running, but their results are not sent."""
        self.execution.stop.revoke("lost")
        self.queue.close()


class Executions:
    def __init__(self, env: WorkerEnv, context: contextvars.Context, on_abandoned: Callable[[], None]) -> None:
        """Each run gets a copy of `context`. `on_abandoned` hears of one that has ended without telling the server."""
        self._env = env
        self._context = context
        self._on_abandoned = on_abandoned
        self._slots: dict[str, dict[int, Slot]] = {}

    def __iter__(self) -> Iterator[Slot]:
        return iter([slot for epochs in self._slots.values() for slot in epochs.values()])

    def __len__(self) -> int:
        return len(self._slots)

    def get(self, run_id: str, epoch: int) -> Slot | None:
        return self._slots.get(run_id, {}).get(epoch)

    def begin(self, queue: RunQueue, assigned: Promise[Assignment | None]) -> Execution | None:
        epochs = self._slots.setdefault(queue.run_id, {})
        if any(known >= queue.epoch for known in epochs):
            return None
        for older in list(epochs.values()):
            older.revoke("lost")
        slot = epochs[queue.epoch] = Slot(Execution(queue.run_id, queue.epoch, self._env, queue), queue)
        loop = self._env.loop
        loop.post(lambda: self._context.run(loop.start, self._run(slot, assigned), lambda: self._free(slot)))
        return slot.execution

    def park_idle(self, is_full: bool) -> None:
        """Hands back the runs that only wait. The server assigns each again when its wait can end."""
        for slot in self:
            idle_for, next_timer = slot.execution.idleness() or (0, 0)
            if next_timer > _TIMER_HORIZON_SECONDS and idle_for >= (
                _IDLE_WHEN_FULL_SECONDS if is_full else _IDLE_SECONDS
            ):
                slot.execution.stop.signal("park")

    async def _run(self, slot: Slot, assigned: Promise[Assignment | None]) -> None:
        try:
            await slot.execution.run(assigned)
        except Exception:
            _log.exception("Run %s: the worker failed, and gives the run up", slot.queue.run_id)

    def _free(self, slot: Slot) -> None:
        with self._env.lock:
            epochs = self._slots[slot.queue.run_id]
            del epochs[slot.queue.epoch]
            if not epochs:
                del self._slots[slot.queue.run_id]
            if not slot.execution.is_over or len(slot.queue):
                slot.abandon()
                self._on_abandoned()
