"""Carries out the calls and effects of attached code."""

import asyncio
import uuid
from collections.abc import Callable, Mapping

from pausepoint._attach import reports
from pausepoint._attach.blocks import BLOCKS, Block
from pausepoint._attach.gates import Gates
from pausepoint._attach.repeats import Attempts
from pausepoint._execution.callers import Caller
from pausepoint._execution.promise import Promise
from pausepoint._execution.requests import EffectRequest, Ended, Happened, Request
from pausepoint._execution.scope import Inside, Scope, attempt
from pausepoint._time import ms_since, now

# The effect that a closing block waits for could itself be waiting for this one, so the wait has a limit.
_CLOSING_WAIT_SECONDS = 5
_LONGEST_CALL_MS = 86_400_000


class AttachedOwner:
    def __init__(self, block: Block | None) -> None:
        """Without a block, it is for the threads and tasks that are in none."""
        self._block = block

    async def call(self, request: Request, caller: Caller) -> object:
        started_at = now()
        result = _value_of(await self._attempt(request, request.perform, caller))
        if usage := reports.usage(request, result):
            duration_ms = min(ms_since(started_at), _LONGEST_CALL_MS)
            for block in BLOCKS.covering(self._block)[:1]:
                block.run.record_call(
                    {"key": str(uuid.uuid4()), "name": request.name, "durationMs": duration_ms, **usage}
                )
        return result

    async def effect(self, request: EffectRequest, caller: Caller) -> object:
        details = reports.details(request)
        can_settle_itself = request.idempotent or request.reconcile is not None
        memory = next((block.unknown_attempts for block in BLOCKS.covering(self._block) if can_settle_itself), None)
        attempts = (memory and memory.take(request.name, details)) or Attempts(str(uuid.uuid4()))

        def remember() -> None:
            if memory and attempts.unknown:
                memory.keep(request.name, details, attempts)

        try:
            if attempts.unknown and (found := await self._reconcile(request, attempts, caller)):
                return found.result
            question = {"name": request.name, "details": details, "ifRepeat": "admit" if attempts.unknown else "hold"}
            while True:
                gates = await self._pass_gates(question, caller)
                if ended := await self._perform(request, attempts, gates, caller, remember):
                    return _value_of(ended)
        finally:
            remember()

    async def _reconcile(self, request: EffectRequest, attempts: Attempts, caller: Caller) -> Happened | None:
        """Settles the unknown attempts. If `reconcile` raises, the repeat raises too, and is not performed."""
        if (reconcile := request.reconcile) is None:
            return None
        verdict = _value_of(await self._attempt(request, lambda: reconcile(attempts.idempotency_key), caller))
        if isinstance(verdict, Happened):
            attempts.settle(reports.end_of(Ended(verdict.result)))
            return verdict
        if verdict is not False:
            raise TypeError(f"reconcile must return Happened(result) or False, and not a {type(verdict).__name__}")
        attempts.settle(reports.NOT_FOUND)
        return None

    async def _pass_gates(self, question: Mapping[str, object], caller: Caller) -> Gates:
        gates = Gates(self._block, caller)
        deadline = now() + _CLOSING_WAIT_SECONDS
        try:
            await gates.pass_all(question)
            # Until its run has ended, a block that has been left may still show as paused.
            while not gates.admitted and self._block is None and BLOCKS.are_any_closing() and now() < deadline:
                await caller.sleep(0.01)
                await gates.pass_all(question)
            if not gates.admitted and (refusal := BLOCKS.refusal(self._block)):
                raise refusal
        except BaseException:
            gates.end(reports.NOT_BEGUN)
            raise
        return gates

    async def _perform(
        self, request: EffectRequest, attempts: Attempts, gates: Gates, caller: Caller, remember: Callable[[], None]
    ) -> Ended | None:
        """Gives None if an admission lapsed before the effect could begin. Cancelling it does not reach the effect."""
        done = Promise[Ended | None]()
        ended: Ended | None = Ended(error=asyncio.CancelledError())
        end, usage = reports.NOT_BEGUN, None

        async def work() -> None:
            nonlocal ended, end, usage
            if not gates.may_begin:
                ended = None
                return
            end = reports.INTERRUPTED
            ended = await self._attempt(request, request.perform, caller, attempts.idempotency_key)
            end = reports.end_of(ended)
            usage = reports.usage(request, ended.value) if ended.error is None else None

        def report() -> None:
            if end["outcome"] == "unknown":
                attempts.unknown += gates.admitted
                remember()
            elif end["outcome"] == "succeeded":
                attempts.settle(reports.SUPERSEDED)
            gates.end(end, usage)
            done.resolve(ended)

        caller.start(work(), report)
        return await caller.wait(done)

    async def _attempt(
        self, request: Request, function: Callable[[], object], caller: Caller, idempotency_key: str | None = None
    ) -> Ended:
        return await attempt(Scope(self, inside=Inside(request.name, request.name, idempotency_key)), function, caller)


def _value_of(ended: Ended) -> object:
    if ended.error is not None:
        raise ended.error
    return ended.value
