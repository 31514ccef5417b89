"""Makes a replay give up on the operations that the function gave up on before.

A function may cancel its wait for an operation, as a time-out does. In a replay the outcome would be there at once, and
the function would take another course. So the cancellation is journalled, and a replay holds back that outcome, and all
that came after the cancellation, until the function has cancelled again.

A call that was still under way is aborted, and the cancellation is its outcome. Any other operation has, or may yet
get, an outcome of its own, and so the cancellation is journalled beside it, as a call.
"""

import asyncio
import json
from collections.abc import Callable

from pausepoint._execution.env import Env
from pausepoint._execution.keys import name_in
from pausepoint._execution.operation import Operation
from pausepoint._execution.operations import Operations
from pausepoint._time import ms_of, now
from pausepoint._wire import Item, Outcome

_GIVE_UP_MARGIN_SECONDS = 1
_GIVEN_UP = '{"$givenUpAfterMs": '
"""How the stored error of a cancellation begins."""
_LONGEST_SHARED_TIME_OUT_SECONDS = 600


class GivingUp:
    def __init__(self, env: Env, operations: Operations) -> None:
        self._env = env
        self._operations = operations
        self._began_at = now()

    async def outcome(self, operation: Operation, begin: Callable[[], None] | None = None) -> Outcome:
        """Waits as `Operations.outcome` does. It calls `begin`, with the lock, unless the function gives up again."""
        operations, lock = self._operations, self._env.lock
        asked_at = now()
        with lock:
            record = operations.ask_delayed(_record_key_of(operation), operation.caller)
        try:
            if record:
                await self.await_again(record)
            if begin:
                with lock:
                    begin()
            return await operations.outcome(operation)
        except asyncio.CancelledError as cancelled:
            with lock:
                operations.replay.forget(operation)
                if not record:
                    self.journal(operation, cancelled, asked_at)
            raise

    def journal(self, operation: Operation, cancelled: BaseException, asked_at: float) -> None:
        """The function has cancelled its wait. `outcome` calls this itself."""
        operations, key = self._operations, _record_key_of(operation)
        if operation.is_under_way or operations.is_closed or self._env.stop.is_requested:
            return
        if record := operations.ask_delayed(key, operation.caller):
            # A replay has given up before it came to wait for the outcome.
            record.is_delayed = False
            operations.replay.forget(record)
            operations.replay.advance()
        else:
            record = Operation("call", key, operation.caller)
            label = f"gave up on {name_in(operation.key)}"
            end: Item = {"type": "call_ended", "key": key, "label": label, "durationMs": 0}
            operations.send(record, {**end, "outcome": self.cancellation(asked_at)})
        operations.failed_with(cancelled, record)

    async def result(self, operation: Operation, result_type: Callable[[], object] | None = None) -> object:
        """What the operation returned or raised. It is decoded the first time too, so that a replay sees the same."""
        return await self._operations.decoded(operation, await self.outcome(operation), operation.caller, result_type)

    def cancellation(self, asked_at: float) -> Outcome:
        """The outcome to journal. It says how long a replay may take to cancel again."""
        # A time-out may have covered earlier operations too. A replay passes those at once, and waits all of it here.
        seconds = max(now() - asked_at, min(now() - self._began_at, _LONGEST_SHARED_TIME_OUT_SECONDS))
        error = {"$givenUpAfterMs": ms_of(seconds), "name": "CancelledError"}
        return {"error": json.dumps({**error, "message": "The agent stopped waiting for it"})}

    async def await_again(self, record: Operation) -> None:
        """Waits, at a delayed cancellation in the journal, for the function to cancel. Returns if it does not."""

        def end_delay() -> None:
            record.is_delayed = False
            self._operations.replay.advance()

        with self._env.lock:
            cancel = self._env.after((given_up_after_seconds(record) or 0) + _GIVE_UP_MARGIN_SECONDS, end_delay)
        try:
            await self._operations.outcome(record)
        except asyncio.CancelledError as cancelled:
            self._operations.failed_with(cancelled, record)
            raise
        finally:
            with self._env.lock:
                cancel()
                end_delay()


def given_up_after_seconds(operation: Operation) -> float | None:
    """None unless its journalled outcome is a cancellation."""
    error = operation.outcome.get("error", "") if operation.outcome else ""
    return float(json.loads(error)["$givenUpAfterMs"]) / 1000 if error.startswith(_GIVEN_UP) else None


def _record_key_of(operation: Operation) -> str:
    return f"{operation.key} left"
