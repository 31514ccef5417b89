"""Carries out one step's calls."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from pausepoint._execution.callers import Abortable, Caller
from pausepoint._execution.env import Env, ignore
from pausepoint._execution.keys import hash_of
from pausepoint._execution.operation import Operation
from pausepoint._execution.operations import Operations
from pausepoint._execution.requests import Request
from pausepoint._execution.scope import Inside, Scope, attempt
from pausepoint._time import Cancel, ms_since, now
from pausepoint._values import details_of
from pausepoint._wire import Outcome, present

_GIVEN_UP = '{"$givenUpAfterMs": '
"""How the stored error begins of a call that the function itself cancelled, as a time-out does."""
GIVE_UP_MARGIN_SECONDS = 1


@dataclass(eq=False)
class RunningCall:
    operation: Operation
    label: str
    abort: Callable[[], None]
    started_at: float
    has_ended: bool = False


class Calls:
    def __init__(self, env: Env, operations: Operations, scope: Scope) -> None:
        self.running: set[RunningCall] = set()
        """Those whose code has not returned, even if it has been aborted."""
        self.aborted = 0
        self.aborted_ms = 0
        self._env = env
        self._operations = operations
        self._scope = scope
        self._cancel_grace: Cancel | None = None

    async def run(self, request: Request, caller: Caller) -> object:
        hashed = hash_of("call", request.name, request.arguments)
        while True:
            with self._env.lock:
                operation = self._operations.ask("call", request.name, hashed, caller)
                given_up_after = given_up_after_seconds(operation)
                abortable = Abortable(caller)
                call = self.start(operation, request.name, abortable.abort)
                if given_up_after is not None:
                    operation.is_delayed = True
            if given_up_after is not None:
                await self.await_giving_up(operation, given_up_after)
                continue
            if call:
                self._carry_out(call, request, abortable)
            try:
                return await self._operations.result(operation)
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
        replaying = self._operations.replay.has_required_left or None
        self._env.send(present(type="call_started", key=operation.key, label=label, replaying=replaying), ignore)
        return call

    def end(self, call: RunningCall, outcome: Outcome, **report: object) -> None:
        """Journals it. `report` has the further fields of `call_ended`."""
        operations = self._operations
        # What a call says once the function is unwinding may be the result of that, such as a closed connection.
        if call.has_ended or operations.is_closed or (operations.told and "error" in outcome):
            return
        call.has_ended = True
        key, duration = call.operation.key, ms_since(call.started_at)
        item = present(type="call_ended", key=key, label=call.label, outcome=outcome, durationMs=duration, **report)
        operations.send(call.operation, item)

    def finish(self, call: RunningCall) -> None:
        """Takes the lock itself."""
        with self._env.lock:
            self.running.discard(call)
            if not call.has_ended:
                self.aborted += 1
                self.aborted_ms += ms_since(call.started_at)
            self._env.changes.notify()

    def give_up(self, call: RunningCall, cancelled: BaseException) -> None:
        """Journals that the function cancelled the call, so that a replay does too. Takes the lock itself."""
        with self._env.lock:
            if not self._env.stop.is_requested:
                error = {"$givenUpAfterMs": ms_since(call.started_at), "name": "CancelledError"}
                self.end(call, {"error": json.dumps({**error, "message": "The agent stopped waiting for it"})})
                self._operations.failed_with(cancelled, call.operation)

    async def await_giving_up(self, operation: Operation, after_seconds: float) -> None:
        """Waits for the function to cancel a delayed call, as it did the first time. Returns if it does not."""

        def end_delay() -> None:
            operation.is_delayed = False
            self._operations.replay.advance()

        with self._env.lock:
            cancel = self._env.after(after_seconds + GIVE_UP_MARGIN_SECONDS, end_delay)
        try:
            await self._operations.outcome(operation)
        except asyncio.CancelledError as cancelled:
            self._operations.failed_with(cancelled, operation)
            raise
        finally:
            with self._env.lock:
                cancel()
                end_delay()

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


def given_up_after_seconds(operation: Operation) -> float | None:
    """For a journalled call that the function cancelled, how long it had waited."""
    error = operation.outcome.get("error", "") if operation.outcome else ""
    return float(json.loads(error)["$givenUpAfterMs"]) / 1000 if error.startswith(_GIVEN_UP) else None
