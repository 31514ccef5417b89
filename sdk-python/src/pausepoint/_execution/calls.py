"""Carries out one step's calls."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from pausepoint._execution.callers import Abortable, Caller
from pausepoint._execution.env import Env, ignore
from pausepoint._execution.giving_up import GivingUp, given_up_after_seconds
from pausepoint._execution.operation import Operation
from pausepoint._execution.operations import Operations
from pausepoint._execution.requests import Request
from pausepoint._execution.scope import Inside, Scope, attempt
from pausepoint._time import Cancel, ms_since, now
from pausepoint._values import details_of
from pausepoint._wire import Outcome, present


@dataclass(eq=False)
class RunningCall:
    operation: Operation
    label: str
    abort: Callable[[], None]
    started_at: float
    has_ended: bool = False


class Calls:
    def __init__(self, env: Env, operations: Operations, giving_up: GivingUp, scope: Scope) -> None:
        self.running: set[RunningCall] = set()
        """Those whose code has not returned, even if it has been aborted."""
        self.aborted = 0
        self.aborted_ms = 0
        self._env = env
        self._operations = operations
        self._giving_up = giving_up
        self._scope = scope
        self._cancel_grace: Cancel | None = None

    async def run(self, request: Request, hashed: str, caller: Caller) -> object:
        while True:
            with self._env.lock:
                operation = self._operations.ask("call", request.name, hashed, caller)
                was_given_up = operation.is_delayed = given_up_after_seconds(operation) is not None
                abortable = Abortable(caller)
                call = self.start(operation, request.name, abortable.abort)
            if was_given_up:
                await self._giving_up.await_again(operation)
                continue
            if call:
                self._carry_out(call, request, abortable)
            try:
                return await self._giving_up.result(operation, request.result_type)
            except asyncio.CancelledError as cancelled:
                abortable.abort_here()
                if call:
                    self.give_up(call, cancelled)
                raise

    def start(self, operation: Operation, label: str, abort: Callable[[], None]) -> RunningCall | None:
        """Gives None if the call is not to be made. Otherwise `finish` must follow, once its code has returned."""
        if not operation.is_new or self._env.stop.is_requested:
            return None
        call = RunningCall(operation, label, abort, now())
        self.running.add(call)
        self._operations.work_began(operation)
        operation.is_under_way = True
        replaying = self._operations.replay.has_required_left or None
        self._env.send(present(type="call_started", key=operation.key, label=label, replaying=replaying), ignore)
        return call

    def end(self, call: RunningCall, outcome: Outcome, **report: object) -> None:
        """Journals it. `report` has the further fields of `call_ended`."""
        operations = self._operations
        # What a call says once the function is unwinding may be the result of that, such as a closed connection.
        if call.has_ended or operations.is_closed or (operations.told and "error" in outcome):
            return
        call.has_ended, call.operation.is_under_way = True, False
        key, duration = call.operation.key, ms_since(call.started_at)
        item = present(type="call_ended", key=key, label=call.label, outcome=outcome, durationMs=duration, **report)
        operations.send(call.operation, item)

    def finish(self, call: RunningCall) -> None:
        """Takes the lock itself."""
        with self._env.lock:
            self.running.discard(call)
            self._operations.work_ended(call.operation)
            if not call.has_ended:
                self.aborted += 1
                self.aborted_ms += ms_since(call.started_at)
            self._env.changes.notify()

    def give_up(self, call: RunningCall, cancelled: BaseException) -> None:
        """Journals that the function cancelled the call, so that a replay does too. Takes the lock itself."""
        with self._env.lock:
            if not self._env.stop.is_requested:
                self.end(call, self._giving_up.cancellation(call.started_at))
                self._operations.failed_with(cancelled, call.operation)

    def abort(self, grace: float = 0) -> None:
        """A call that ends within the grace is journalled as usual."""
        if grace and self.running:
            self._cancel_grace = self._cancel_grace or self._env.after(grace, self.abort)
            return
        if self._cancel_grace:
            self._cancel_grace()
        for call in list(self.running):
            call.abort()

    def _carry_out(self, call: RunningCall, request: Request, abortable: Abortable) -> None:
        caller = call.operation.caller

        async def make() -> None:
            # What a model is asked is the whole transcript, which would be stored again at every turn.
            details = details_of(request.arguments) if request.model is None else None
            if abortable.was_aborted:
                return
            scope = replace(self._scope, inside=Inside(call.operation.key, request.name))
            with abortable:
                ended = await attempt(scope, request.perform, caller)
            if abortable.was_aborted:
                return
            outcome = ended.outcome(f'The call "{request.name}"')
            usage = request.usage_of(ended.value) if ended.error is None else None
            has_tokens = usage and (usage.get("inputTokens") or usage.get("outputTokens"))
            with self._env.lock:
                self.end(call, outcome, usage=usage, model=request.model, details=None if has_tokens else details)

        caller.start(make(), lambda: self.finish(call))
