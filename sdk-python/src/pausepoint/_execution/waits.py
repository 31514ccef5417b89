"""Carries out one step's sleeps, receives and joins. The server keeps their clocks, and stops those during a pause."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pausepoint._execution.callers import Caller
from pausepoint._execution.env import Env
from pausepoint._execution.giving_up import GivingUp
from pausepoint._execution.journal import message_id_in
from pausepoint._execution.keys import hash_of
from pausepoint._execution.operation import Operation
from pausepoint._execution.operations import Operations
from pausepoint._execution.promise import Promise
from pausepoint._time import Cancel, now
from pausepoint._wire import Answer, Item, Kind, present


@dataclass(eq=False)
class _Wait:
    operation: Operation
    item: Item
    answered: Promise[None] | None = None
    """Set while a request for it is in flight."""
    is_poked: bool = False
    """A poke came after that request was made, so its answer may be out of date."""
    is_dropped: bool = False
    due_at: float = math.inf
    cancel_timer: Cancel | None = None


class Waits:
    def __init__(self, env: Env, operations: Operations, giving_up: GivingUp) -> None:
        self._env = env
        self._operations = operations
        self._giving_up = giving_up
        self._open: dict[Operation, _Wait] = {}
        self._unread: dict[Operation, _Wait] = {}
        """The receives whose outcome the function has not been given."""

    @property
    def is_receiving(self) -> bool:
        """Whether a request is in flight whose answer may hold a message that has already left the inbox."""
        return any(wait.answered for wait in self._unread.values())

    @property
    def unread_message_ids(self) -> list[str]:
        return [id_ for operation in self._unread if operation.outcome and (id_ := message_id_in(operation.outcome))]

    def next_timer_if_idle(self) -> float | None:
        """Seconds until the next timer, which may be infinite. None unless the function does nothing but wait."""
        pending = self._operations.replay.pending
        if not pending or any(each not in self._open or self._open[each].answered for each in pending):
            return None
        return min(wait.due_at for wait in self._open.values()) - now()

    async def sleep(self, seconds: float, caller: Caller) -> None:
        await self._wait("sleep", None, caller, timeoutMs=math.ceil(seconds * 1000))

    async def join(self, run_id: str, caller: Caller) -> object:
        return await self._wait("join", run_id, caller, childId=run_id)

    async def receive(self, timeout: float | None, caller: Caller) -> object:
        while cancelled := self._take_cancelled_receive():
            if answered := cancelled.answered:
                try:
                    await caller.wait(answered)
                except BaseException:
                    with self._env.lock:
                        self._unread[cancelled.operation] = cancelled
                    raise
            outcome = cancelled.operation.outcome
            if outcome and message_id_in(outcome):
                # It took a message just as the function stopped waiting for it, so this receive gets that one.
                return await self._operations.decoded(cancelled.operation, outcome, caller)
        return await self._wait("receive", None, caller, timeoutMs=timeout and math.ceil(timeout * 1000))

    def poke(self) -> None:
        for wait in list(self._open.values()):
            if wait.operation.kind == "sleep":
                continue
            if wait.answered:
                wait.is_poked = True
            else:
                self._ask(wait, wait.item)

    def drop_all(self) -> None:
        for wait in list(self._open.values()):
            self._drop(wait)

    async def _wait(self, kind: Kind, asked: object, caller: Caller, **fields: object) -> object:
        hashed = hash_of(kind, kind, asked)
        with self._env.lock:
            operation = self._operations.ask(kind, kind, hashed, caller)
            wait = _Wait(operation, present(type="wait", key=operation.key, kind=kind, label=kind, **fields))
            if kind == "receive":
                self._unread[operation] = wait
            elif operation.is_new:
                self._ask(wait, wait.item)
        try:
            outcome = await self._giving_up.outcome(operation, lambda: self._begin_receiving(wait))
        except BaseException:
            with self._env.lock:
                # A sleep runs on. The server would otherwise wake a parked run for it again and again.
                if kind != "sleep":
                    self._drop(wait)
            raise
        with self._env.lock:
            self._unread.pop(operation, None)
        return await self._operations.decoded(operation, outcome, caller)

    def _begin_receiving(self, wait: _Wait) -> None:
        def start(may_start: bool) -> None:
            if may_start:
                self._ask(wait, wait.item)

        # A receive waits for the replay. If the function's course had changed, it would take a second message.
        if wait.operation.kind == "receive" and wait.operation.is_new:
            self._operations.when_free(wait.operation, start)

    def _take_cancelled_receive(self) -> _Wait | None:
        with self._env.lock:
            if self._env.stop.is_requested or self._operations.is_closed:
                return None
            cancelled = next((wait for wait in self._unread.values() if wait.is_dropped), None)
            return cancelled and self._unread.pop(cancelled.operation)

    def _ask(self, wait: _Wait, item: Item) -> None:
        if wait.is_dropped or self._env.stop.is_requested or self._operations.is_closed:
            return
        self._open[wait.operation] = wait
        _disarm(wait)
        answered = wait.answered = Promise()
        wait.is_poked = False

        def on_answer(answer: Answer) -> None:
            wait.answered = None
            answered.resolve(None)
            if answer["type"] != "pending" or wait.is_dropped:
                self._open.pop(wait.operation, None)
            elif wait.is_poked:
                self._ask(wait, wait.item)
            elif "remainingMs" in answer:
                elapsed: Item = {"type": "wait_elapsed", "key": wait.operation.key}
                self._arm(wait, answer["remainingMs"] / 1000, lambda: self._ask(wait, elapsed))

        self._operations.send(wait.operation, item, on_answer)

    def _arm(self, wait: _Wait, seconds: float, on_time: Callable[[], None]) -> None:
        wait.due_at = now() + seconds
        wait.cancel_timer = self._env.after(seconds, on_time)

    def _drop(self, wait: _Wait) -> None:
        wait.is_dropped = True
        _disarm(wait)
        self._open.pop(wait.operation, None)


def _disarm(wait: _Wait) -> None:
    if wait.cancel_timer:
        wait.cancel_timer()
    wait.cancel_timer, wait.due_at = None, math.inf
