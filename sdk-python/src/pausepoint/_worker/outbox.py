"""Gathers what all of a worker's runs send into few requests, and sends each item until it has an answer."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, cast

from pausepoint._errors import PausepointError
from pausepoint._time import now
from pausepoint._wire import BatchAnswer, RunAnswer
from pausepoint._worker.background import Background
from pausepoint._worker.notes import Notes
from pausepoint._worker.run_queue import LARGE_BYTES, RunQueue
from pausepoint._worker.transport import Transport, is_refusal_of_body, resend_delay

_REQUESTS_PER_LANE = 2
_SHARED_BYTES = 2 * 1024 * 1024
_SHARED_ITEMS = 300
"""Placing a hold has to wait for the batches that the server is storing, so each must be quick to store."""
_SERVER_ERRORS_BEFORE_SPLIT = 3
"""Each run is then sent by itself, in case one run's items are what makes the server fail."""
_GATHER_SECONDS = 0.003
_GATHER_RUNS = 16
"""While a lane has a request in flight, its next one waits for that long, or until it has this many runs."""


class _Lane(NamedTuple):
    """Each has its own requests, so a stop never waits behind a busy run, nor a small item behind a large one."""

    is_urgent: bool
    is_alone: bool


class Outbox:
    def __init__(self, background: Background, transport: Transport, on_pause: Callable[[str, int], None]) -> None:
        self.notes = Notes(background, transport)
        self._background = background
        self._transport = transport
        self._on_pause = on_pause
        self._waiting: dict[RunQueue, None] = {}
        """The queues that have items to send and none in flight. The one that has waited longest is first."""
        self._in_flight: Counter[_Lane] = Counter()
        self._is_flush_posted = False
        self._timer: asyncio.TimerHandle | None = None

    def open(self, run_id: str, epoch: int) -> RunQueue:
        return RunQueue(run_id, epoch, self._changed, self.notes.add)

    def resend_now(self) -> None:
        for queue in self._waiting:
            queue.not_before = 0
        self._post_flush()

    def _changed(self, queue: RunQueue) -> None:
        if len(queue) and not queue.is_in_flight:
            self._waiting[queue] = None
            self._post_flush()

    def _post_flush(self) -> None:
        if not self._is_flush_posted:
            self._is_flush_posted = True
            self._background.post(self._flush)

    def _flush(self) -> None:
        with self._background.lock:
            self._is_flush_posted = False
            if self._timer:
                self._timer.cancel()
            time = now()
            lanes: dict[_Lane, list[RunQueue]] = {}
            for queue in list(self._waiting):
                if len(queue):
                    is_alone = queue.must_go_alone or queue.size > LARGE_BYTES
                    lanes.setdefault(_Lane(queue.is_urgent, is_alone), []).append(queue)
                else:
                    del self._waiting[queue]
            next_at = min((self._send_due(lane, queues, time) for lane, queues in lanes.items()), default=math.inf)
            if next_at < math.inf:
                self._timer = asyncio.get_running_loop().call_later(next_at - time, self._flush)

    def _send_due(self, lane: _Lane, queues: list[RunQueue], time: float) -> float:
        """Gives the time at which to look again. Once one queue is due, those that could have waited go with it."""
        while queues and self._in_flight[lane] < _REQUESTS_PER_LANE:
            is_gathering = self._in_flight[lane] and not lane.is_alone and len(queues) < _GATHER_RUNS
            due_at = min(queue.due_at for queue in queues) + (_GATHER_SECONDS if is_gathering else 0)
            if due_at > time:
                return due_at
            taken = _first_that_fit(queues, 1 if lane.is_alone else _SHARED_ITEMS, time)
            for queue in taken:
                del self._waiting[queue]
            queues = [queue for queue in queues if queue in self._waiting]
            runs = b",".join(queue.take() for queue in taken)
            body = b'{"runs":[%b],"notes":[],"urgent":%b}' % (runs, b"true" if lane.is_urgent else b"false")
            self._in_flight[lane] += 1
            self._background.start(self._send(lane, taken, body))
        # A full lane needs no timer, because the end of a request flushes again.
        return math.inf

    async def _send(self, lane: _Lane, queues: list[RunQueue], body: bytes) -> None:
        transport = self._transport
        answer: BatchAnswer | PausepointError
        try:
            answer = cast(BatchAnswer, await transport.post(f"{transport.worker_path}/batch", body))
            if not _is_answer_to(len(queues), answer):
                raise transport.server.bad_answer(200)
        except PausepointError as error:
            answer = error
        with self._background.lock:
            if isinstance(answer, PausepointError):
                self._failed(queues, answer)
            else:
                for queue, own in zip(queues, answer["runs"], strict=True):
                    self._answered(queue, own, answer.get("queuedMs", 0))
            self._in_flight[lane] -= 1
            for queue in queues:
                queue.is_in_flight = False
                self._changed(queue)
            if self._waiting:
                self._post_flush()

    def _answered(self, queue: RunQueue, answer: RunAnswer, queued_ms: float) -> None:
        is_own = (answer["runId"], answer["epoch"]) == (queue.run_id, queue.epoch)
        if is_own and answer["pause"]:
            self._on_pause(queue.run_id, queue.epoch)
        problem = queue.accept(answer["answers"] if is_own else [], queued_ms)
        queue.must_go_alone = False
        if problem is None:
            queue.failures = 0
        else:
            message = f"Run {queue.run_id}: a write was not stored, and will be sent again: {problem}"
            self._failed([queue], PausepointError("not_stored", message))

    def _failed(self, queues: list[RunQueue], error: PausepointError) -> None:
        failures = max(queue.failures for queue in queues) + 1
        must_split = is_refusal_of_body(error) or (error.status == 500 and failures >= _SERVER_ERRORS_BEFORE_SPLIT)
        until = now() + resend_delay(failures)
        for queue in queues:
            queue.failures += 1
            queue.must_go_alone |= must_split
            queue.back_off(until)
        # A single failure is common, and the next attempt usually succeeds.
        if failures > 1:
            self._background.post(lambda: self._transport.report(error))


def _is_answer_to(run_count: int, answer: object) -> bool:
    runs = answer.get("runs") if isinstance(answer, dict) else None
    is_whole = isinstance(runs, list) and len(runs) == run_count
    return is_whole and all(isinstance(run, dict) and run.keys() >= RunAnswer.__required_keys__ for run in runs or [])


def _first_that_fit(queues: list[RunQueue], most_runs: int, time: float) -> list[RunQueue]:
    taken: list[RunQueue] = []
    size = items = 0
    for queue in queues:
        if queue.not_before > time:
            continue
        size, items = size + queue.size, items + len(queue)
        if taken and (len(taken) == most_runs or size > _SHARED_BYTES or items > _SHARED_ITEMS):
            break
        taken.append(queue)
    return taken
