"""Carries out what one step does to the world: its effects, through the gate, and its spawns."""

import math
from dataclasses import replace

from pausepoint._errors import PausepointError, not_performed
from pausepoint._execution.callers import Abortable, Caller
from pausepoint._execution.env import Env
from pausepoint._execution.found_results import OWN_RESULT_END, shape_found
from pausepoint._execution.giving_up import GivingUp
from pausepoint._execution.keys import hash_of
from pausepoint._execution.operation import Operation
from pausepoint._execution.operations import Operations
from pausepoint._execution.promise import Promise
from pausepoint._execution.requests import EffectRequest, Ended, Happened, display_text
from pausepoint._execution.scope import Inside, Scope, attempt
from pausepoint._time import ms_since, now
from pausepoint._values import details_of, encode, judge, message_of
from pausepoint._wire import Answer, Item, present

_NOT_ASKED: Answer = {"type": "held"}


class Effects:
    def __init__(self, env: Env, operations: Operations, giving_up: GivingUp, scope: Scope) -> None:
        self.in_flight = 0
        """One that still waits at the gate counts, because it may yet be admitted and have to run."""
        self._asked: set[Operation] = set()
        self._env = env
        self._operations = operations
        self._giving_up = giving_up
        self._scope = scope
        self._performing: set[Abortable] = set()
        self._reconciling: set[Abortable] = set()

    @property
    def are_unfinished(self) -> bool:
        """Whether the function has asked for one that was never done. A checkpoint would lose it."""
        return any(operation.outcome is None for operation in self._asked)

    async def run(self, request: EffectRequest, hashed: str, caller: Caller) -> object:
        with self._env.lock:
            operation = self._begin(self._operations.ask("effect", request.name, hashed, caller))
        if operation.is_new:
            caller.start(self._carry_out(operation, request), lambda: self._finish(operation))
        result = await self._giving_up.result(operation, request.result_type)
        if operation.outcome and operation.outcome["value"].endswith(OWN_RESULT_END):
            return result
        return shape_found(result, request.result_type(), request.name, self._block)

    async def spawn(self, agent: str, given: object, caller: Caller) -> object:
        encoded = encode(given, path="input")
        hashed = hash_of("spawn", agent, given)

        def send(may_start: bool) -> None:
            if may_start and not self._env.stop.is_requested:
                item: Item = {"type": "spawn", "key": operation.key, "agent": agent, "input": encoded}
                self._operations.send(operation, item, lambda _: self._finish(operation))
            else:
                self._finish(operation)

        with self._env.lock:
            operation = self._begin(self._operations.ask("spawn", agent, hashed, caller))
            if operation.is_new:
                self._operations.when_free(operation, send)
        return await self._giving_up.result(operation)

    def interrupt(self) -> None:
        for abortable in self._reconciling | (self._performing if self._env.stop.aborts_effects else set()):
            abortable.abort()

    def _block(self, message: str) -> None:
        """Takes the lock itself."""
        with self._env.lock:
            if not self._operations.is_closed:
                self._env.stop.block("checkpoint_invalid", display_text(message))

    def _begin(self, operation: Operation) -> Operation:
        if operation.is_new:
            self.in_flight += 1
            self._operations.work_began(operation)
            self._asked.add(operation)
        return operation

    def _finish(self, operation: Operation) -> None:
        with self._env.lock:
            self.in_flight -= 1
            self._operations.work_ended(operation)
            if operation.outcome is not None:
                self._asked.discard(operation)
            self._env.changes.notify()

    async def _carry_out(self, operation: Operation, request: EffectRequest) -> None:
        wait = operation.caller.wait_through_cancellation
        details = details_of(request.arguments)
        if operation.unknown_key and request.reconcile and not await self._reconcile(operation, request):
            return
        answer = await wait(self._pass_gate(operation, request, details))
        # If this process was frozen, the run may have another owner by now, and only the server knows.
        while answer["type"] == "admitted" and _has_expired(answer) and not self._env.stop.revoked:
            with self._env.lock:
                asked = self._operations.ask_server(
                    operation, {"type": "admission_expired", "operationId": answer["operationId"]}
                )
            renewed = await wait(asked)
            if not self._env.stop.revoked:
                answer = renewed
        if answer["type"] == "admitted":
            await self._perform(operation, request, answer)

    def _pass_gate(self, operation: Operation, request: EffectRequest, details: str) -> Promise[Answer]:
        answer = Promise[Answer]()
        intent: Item = {
            "type": "effect_intent",
            "key": operation.key,
            "kind": "effect",
            "label": request.name,
            "details": details,
            "idempotent": request.idempotent,
            "reconcilable": request.reconcile is not None,
        }

        def send(may_start: bool) -> None:
            stop = self._env.stop
            if may_start and not stop.is_requested:
                self._operations.log.effect_began(operation.key)
                self._operations.send(operation, intent, answer.resolve)
                return
            if stop.blocked or (may_start and stop.cause == "pause"):
                # Such an intent is never admitted. It shows the operator what the run would do next.
                self._operations.send(operation, {**intent, "stopping": True})
            answer.resolve(_NOT_ASKED)

        with self._env.lock:
            self._operations.when_free(operation, send)
        return answer

    async def _perform(self, operation: Operation, request: EffectRequest, admission: Answer) -> None:
        """A pause never keeps an admitted effect from starting. Losing the run does."""
        started_at = now()
        abortable = Abortable(operation.caller)
        with self._env.lock:
            is_revoked = self._env.stop.revoked
            self._performing.add(abortable)
        if is_revoked:
            message = f'The effect "{request.name}" was not begun, because the run was taken from its worker'
            ended = Ended(error=not_performed(PausepointError("not_performed", message)))
        else:
            scope = replace(self._scope, inside=Inside(operation.key, request.name, admission["idempotencyKey"]))
            with abortable:
                ended = await attempt(scope, request.perform, operation.caller)
        outcome = ended.outcome(f'The effect "{request.name}"', OWN_RESULT_END)
        end = present(
            type="effect_ended",
            operationId=admission["operationId"],
            outcome=outcome,
            durationMs=ms_since(started_at),
            usage=request.usage_of(ended.value) if ended.error is None else None,
            model=request.model,
        )
        if "error" in outcome:
            end |= {"maybePerformed": "Its result could not be stored"} if ended.error is None else judge(ended.error)
        with self._env.lock:
            self._performing.discard(abortable)
            if end.get("notPerformed"):
                self._operations.log.not_performed.add(operation.key)
            # Once the admission has expired the run may have another owner, so the function must not go on unasked.
            if not _has_expired(admission) and self._operations.send_ahead(operation, end, outcome):
                return
            stored = self._operations.ask_server(operation, end)
        await operation.caller.wait_through_cancellation(stored)

    async def _reconcile(self, operation: Operation, request: EffectRequest) -> bool:
        """Asks the other system about an unknown effect. Gives True if the effect is to go to the gate."""
        reconcile, idempotency_key = request.reconcile, operation.unknown_key
        abortable = Abortable(operation.caller)
        with self._env.lock:
            if self._env.stop.is_requested or reconcile is None or idempotency_key is None:
                return False
            self._reconciling.add(abortable)
        scope = replace(self._scope, inside=Inside(operation.key, request.name))
        with abortable:
            verdict = _verdict_of(await attempt(scope, lambda: reconcile(idempotency_key), operation.caller))
        with self._env.lock:
            self._reconciling.discard(abortable)
            # It only reads, so a stop drops its verdict as it does an aborted call's result.
            if self._env.stop.is_requested:
                return False
            asked = self._operations.ask_server(
                operation, {"type": "reconciled", "key": operation.key, "verdict": verdict}
            )
        return (await operation.caller.wait_through_cancellation(asked))["type"] == "ok"


def _has_expired(admission: Answer) -> bool:
    return now() >= admission.get("expiresAt", math.inf)


def _verdict_of(ended: Ended) -> dict[str, object]:
    if ended.error is not None:
        return {"error": display_text(message_of(ended.error) or type(ended.error).__name__)}
    if ended.value is False:
        return {"happened": False}
    if not isinstance(ended.value, Happened):
        return {"error": f"reconcile must return Happened(result) or False, and not a {type(ended.value).__name__}"}
    try:
        return {"happened": True, "result": encode(ended.value.result, path="result")}
    except Exception as error:
        return {"error": display_text(message_of(error))}
