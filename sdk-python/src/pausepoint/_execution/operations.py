"""Gives each operation of one step its key, and hands the function its outcome."""

import asyncio
import logging
import sys
import threading
from collections import Counter
from collections.abc import Callable
from typing import NoReturn, TypeVar
from weakref import WeakKeyDictionary

from pausepoint._execution.callers import BLOCKING, Caller
from pausepoint._execution.env import Env, OnAnswer, ignore
from pausepoint._execution.journal import Journal, JournalLog
from pausepoint._execution.keys import Keys
from pausepoint._execution.lost_effects import LostEffects
from pausepoint._execution.operation import Operation
from pausepoint._execution.previews import Previews
from pausepoint._execution.promise import Promise
from pausepoint._execution.replay import Replay
from pausepoint._time import now
from pausepoint._values import causes, decode, decode_error
from pausepoint._wire import Answer, Item, Kind, Outcome

_log = logging.getLogger("pausepoint")
_Failure = TypeVar("_Failure")

_QUICK_REFUSALS = 1000
_SLOW_REFUSAL_SECONDS = 0.05
"""A loop that catches every cancellation would otherwise take a whole core."""


class Operations:
    def __init__(self, env: Env, journal: Journal, lost: LostEffects, on_full: Callable[[], None]) -> None:
        self.log = JournalLog(journal)
        self.previews = Previews()
        self.replay = Replay(env, journal, self._deliver)
        self.active_at = now()
        """When the function last asked for something, or was given something."""
        self.cause: str | None = None
        """The key of the operation whose outcome, or a piece of whose reply, the function was last given."""
        self.is_closed = False
        """Set once the function has ended or is unwinding."""
        self.root: object = None
        """The task or thread in which the function itself runs."""
        self.told: set[object] = set()
        """The tasks and threads in which the stop has been raised."""
        self.on_next_ask: WeakKeyDictionary[object, Callable[[], None]] = WeakKeyDictionary()
        """By task or thread. Each is called once, when that asks for its next operation."""
        self._env = env
        self._lost = lost
        self._on_full = on_full
        self._keys = Keys()
        self._unknown_keys = {effect["key"]: effect["idempotencyKey"] for effect in journal.unknown}
        self._failures: list[tuple[object, str]] = []
        self._unanswered = 0
        self._working: Counter[Caller] = Counter()
        self._refusals: Counter[object] = Counter()

    def ask(self, kind: Kind, name: str, hashed: str, caller: Caller) -> Operation:
        """Follow it with `outcome`, once the operation has been started if it is new."""
        stop = self._env.stop
        if self.on_next_ask and (on_ask := self.on_next_ask.pop(running_branch(), None)):
            on_ask()
        if stop.is_requested and self.is_unwinding_here():
            self._env.warn("work_while_unwinding", f'ask for the {kind} "{name}"')
        elif not self.is_closed or stop.is_requested:
            return self._open(Operation(kind, self._keys.next(name, hashed), caller))
        elif kind in ("effect", "spawn") and not self._refusals[_branch_of(caller)]:
            why = "the function had ended. Await a task or a thread before the function returns"
            message = f'the {kind} "{name}" was not carried out, because {why}'
            self._env.log_soon(logging.WARNING, self._env.run_id, message)
            self._lost.report(f'the {kind} "{name}" was asked for after the function had ended')
        refused = Operation(kind, name, caller)
        refused.delivered.resolve(False)
        return refused

    def ask_delayed(self, key: str, caller: Caller) -> Operation | None:
        """Asks for a call by its key, if the journal has it. The replay waits there until its delay is ended."""
        return self._open(Operation("call", key, caller, is_delayed=True)) if self.replay.has(key) else None

    async def outcome(self, operation: Operation) -> Outcome:
        """Waits for its turn. It raises CancelledError if the function must unwind."""
        with self._env.lock:
            self.replay.advance()
        try:
            is_delivered = await operation.caller.wait(operation.delivered)
        except BaseException:
            with self._env.lock:
                self.replay.forget(operation)
            raise
        if not is_delivered or operation.outcome is None:
            await self._refuse(operation.caller)
        self.cause = operation.key
        return operation.outcome

    async def decoded(
        self, operation: Operation, outcome: Outcome, caller: Caller, result_type: Callable[[], object] | None = None
    ) -> object:
        try:
            if "value" in outcome:
                return decode(outcome["value"], path="result", annotation=result_type)
            error = decode_error(outcome["error"])
        except Exception as problem:
            _log.exception('Run %s: the result of "%s" cannot be decoded', self._env.run_id, operation.key)
            message = f'The journal\'s record of "{operation.key}" cannot be decoded ({type(problem).__name__}).'
            with self._env.lock:
                self._env.stop.block("checkpoint_invalid", f"{message} The worker's log says why.")
            await self._refuse(caller)
        raise self.failed_with(error, operation)

    def failed_with(self, failure: _Failure, operation: Operation) -> _Failure:
        """Remembers whose error it is, so that a retry does that operation again if the error ends the function.

        It may also be an HTTP response, from which a client will make an error of its own.
        """
        self._failures.append((failure, operation.key))
        return failure

    def keys_behind(self, error: BaseException) -> list[str]:
        behind = {id(part) for cause in causes(error) for part in (cause, vars(cause).get("response"))}
        return [key for failure, key in self._failures if id(failure) in behind]

    def send(self, operation: Operation, item: Item, on_answer: OnAnswer = ignore) -> None:
        """Sends an item that may end the operation."""
        if item["type"] in ("call_ended", "wait") and self.replay.has_required_left:
            item = {**item, "replaying": True}
        self._unanswered += 1

        def answered(answer: Answer) -> None:
            self._unanswered -= 1
            if answer["type"] == "settled":
                self._settled(operation, answer["outcome"])
            on_answer(answer)
            self._env.changes.notify()

        self._env.send(item, answered)

    def ask_server(self, operation: Operation, item: Item) -> Promise[Answer]:
        answer = Promise[Answer]()
        self.send(operation, item, answer.resolve)
        return answer

    def send_ahead(self, effect: Operation, end: Item, outcome: Outcome) -> bool:
        """Sends an effect's end and delivers it at once, so that it can share a commit with the next item.

        Gives False, and sends nothing, if the function must wait for the answer instead.
        """
        # The function must see outcomes in the journal's order, so this one may not overtake an earlier item's.
        if self._unanswered or not self._env.link.can_send_ahead:
            return False
        self._env.send(end, ignore)
        self._settled(effect, outcome)
        return True

    def when_free(self, operation: Operation, go_on: Callable[[bool], None]) -> None:
        """Calls it with True once something new may change the world, or with False if this execution never may."""
        self.replay.after_required(
            operation, lambda may_start: self.previews.after_journalled(go_on) if may_start else go_on(False)
        )

    def is_unwinding_here(self) -> bool:
        """A thread that reaches its first operation after the signal is not unwinding. It has only just been caught."""
        if not self.told:
            return False
        handled = sys.exc_info()[1]
        is_in_handler = handled is not None and any(isinstance(e, asyncio.CancelledError) for e in causes(handled))
        return is_in_handler or (self.root in self.told and self.root in (threading.current_thread(), _current_task()))

    def interrupt(self) -> None:
        """A stop has been requested. Threads hear of it at once, because the loop may be blocked until they end."""
        self.replay.freeze()
        self.previews.lose()
        self._tell_threads()

    def work_began(self, operation: Operation) -> None:
        """A call or an effect is being carried out. `work_ended` must follow."""
        self._working[operation.caller] += 1

    def work_ended(self, operation: Operation) -> None:
        self._working[operation.caller] -= 1
        if not self._working[operation.caller]:
            del self._working[operation.caller]
            if self._env.stop.is_requested and self._is_told_at_once(operation.caller):
                self._tell_threads()

    def close(self) -> None:
        self.is_closed = True
        self.replay.freeze()

    def reject_pending(self) -> None:
        for operation in list(self.replay.pending):
            self._reject(operation)

    def _open(self, operation: Operation) -> Operation:
        self.active_at = now()
        self.replay.ask(operation)
        operation.unknown_key = self._unknown_keys.get(operation.key)
        if operation.outcome is None and operation.unknown_key is None and self.log.is_full:
            # The error is not raised in the function, which could catch it and go on asking for ever.
            self._on_full()
            self._reject(operation)
            return operation
        operation.is_new = operation.outcome is None
        if self.is_closed or (self._env.stop.is_requested and self._is_told_at_once(operation.caller)):
            self._reject(operation)
        return operation

    def _is_told_at_once(self, caller: Caller) -> bool:
        """A thread's own loop is told only once its calls and effects have ended, since closing it cancels those."""
        return caller is BLOCKING or (caller is not self._env.loop and caller not in self._working)

    def _tell_threads(self) -> None:
        for operation in [each for each in self.replay.off_loop if self._is_told_at_once(each.caller)]:
            self._reject(operation)

    def _settled(self, operation: Operation, outcome: Outcome) -> None:
        operation.outcome = outcome
        self.log.add({"key": operation.key, "kind": operation.kind, "outcome": outcome})
        self.replay.push(operation)
        self.previews.journalled(operation)

    def _deliver(self, operation: Operation) -> None:
        self.replay.forget(operation)
        self.log.seen(operation.key)
        self.active_at = now()
        operation.delivered.resolve(True)

    def _reject(self, operation: Operation) -> None:
        self.replay.forget(operation)
        operation.delivered.resolve(False)

    async def _refuse(self, caller: Caller) -> NoReturn:
        with self._env.lock:
            branch = _branch_of(caller)
            self.told.add(branch)
            self._refusals[branch] += 1
        if self._refusals[branch] > _QUICK_REFUSALS:
            await caller.sleep(_SLOW_REFUSAL_SECONDS)
        raise asyncio.CancelledError("Pausepoint is stopping the run")


def running_branch() -> object:
    """The task whose code is running, even if that code is plain, or else the thread."""
    return _current_task() or threading.current_thread()


def _current_task() -> object:
    try:
        return asyncio.current_task()
    except RuntimeError:
        return None


def _branch_of(caller: Caller) -> object:
    return threading.current_thread() if caller is BLOCKING else asyncio.current_task()
