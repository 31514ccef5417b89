"""One call of an agent's function, from its start until nothing of it is left in flight."""

import asyncio
import contextvars
import logging
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from pausepoint._errors import EffectRejectedError, PausepointError
from pausepoint._execution.anyio_threads import follow_anyio_threads
from pausepoint._execution.callers import BLOCKING, Caller, run_blocking
from pausepoint._execution.calls import Calls
from pausepoint._execution.chunks import Chunks
from pausepoint._execution.effects import Effects
from pausepoint._execution.env import Env
from pausepoint._execution.giving_up import GivingUp
from pausepoint._execution.journal import Journal
from pausepoint._execution.keys import hash_of
from pausepoint._execution.lost_effects import LostEffects
from pausepoint._execution.operations import Operations
from pausepoint._execution.promise import Promise
from pausepoint._execution.requests import EffectRequest, Request
from pausepoint._execution.scope import Scope, attempt
from pausepoint._execution.step_end import Continued, Failed, StepEnd, returned, summary_of
from pausepoint._execution.tracking import follow_tasks
from pausepoint._execution.unawaited import follow_unawaited
from pausepoint._execution.waits import Waits
from pausepoint._limits import JOURNAL_BYTES, JOURNAL_OPERATIONS
from pausepoint._values import causes
from pausepoint._wire import Kind


class Step:
    def __init__(self, env: Env, journal: Journal, chunks: Chunks) -> None:
        self.env = env
        self._lost = LostEffects(env.lock, env.warn)
        self._scope = Scope(self, env.branches, watch=env.watch, lost=self._lost)
        self.operations = Operations(env, journal, self._lost, self._journal_is_full)
        self.giving_up = GivingUp(env, self.operations)
        self.calls = Calls(env, self.operations, self.giving_up, self._scope)
        self.effects = Effects(env, self.operations, self.giving_up, self._scope)
        self.waits = Waits(env, self.operations, self.giving_up)
        self.chunks = chunks
        self.has_returned = False
        """Whether the function has returned or raised, even if only to unwind."""
        self._end: StepEnd | None = None
        chunks.begin_step(journal)

    @property
    def has_ended(self) -> bool:
        return self.has_returned or self._end is not None

    async def call(self, request: Request, caller: Caller) -> object:
        return await self.calls.run(request, await self._identify("call", request, caller), caller)

    async def effect(self, request: EffectRequest, caller: Caller) -> object:
        return await self.effects.run(request, await self._identify("effect", request, caller), caller)

    async def run(self, function: Callable[[], object]) -> StepEnd | None:
        """Gives None if the function was cut short, and must be called again by a later execution."""
        stop, changes = self.env.stop, self.env.changes
        self._start(function)
        await changes.until(lambda: (self._end or stop.is_requested) and self._is_drained())
        if not self.has_returned:
            await self._unwind()
            await changes.until(lambda: (self.has_returned or stop.revoked) and self._is_drained())
        with self.env.lock:
            return self._conclude()

    def interrupt(self) -> None:
        """The execution's stop has been requested, or has changed."""
        self.operations.interrupt()
        self.waits.drop_all()
        self.calls.abort(self.env.agent._call_grace if self.env.stop.is_timed else 0)
        self.effects.interrupt()

    async def _identify(self, kind: Kind, request: Request, caller: Caller) -> str:
        """A refusal is journalled as a failed call, because a framework tells only the model of a tool's error."""
        try:
            return hash_of(kind, request.name, request.arguments)
        except TypeError as error:
            refusal = error
        if kind == "effect":
            self._lost.refused(request.name, "its arguments cannot be read")

        def refuse() -> NoReturn:
            self.env.log_soon(logging.WARNING, self.env.run_id, str(refusal))
            raise refusal

        refused = Request(name=request.name, arguments=None, perform=refuse)
        await self.calls.run(refused, hash_of("call", request.name, str(refusal)), caller)
        raise refusal

    def _start(self, function: Callable[[], object]) -> None:
        env = self.env
        # The program may have set another task factory since the worker started.
        follow_tasks(env.loop.loop)
        follow_anyio_threads()
        follow_unawaited()
        if env.agent._is_async:
            task = asyncio.Task[object](self._call_function(function, env.loop))
            self.operations.root = task
            env.branches.add_task(task)
            # A task that is cancelled before it starts never runs its coroutine.
            task.add_done_callback(lambda _: self._function_ended(None))
            return

        def run_in_thread() -> None:
            try:
                run_blocking(self._call_function(function, BLOCKING))
            finally:
                self._function_ended(None)
                env.branches.thread_ended()

        name = f"pausepoint {env.agent.name}"
        thread = threading.Thread(target=contextvars.copy_context().run, args=[run_in_thread], name=name, daemon=False)
        self.operations.root = thread
        env.branches.thread_began()
        try:
            thread.start()
        except RuntimeError as error:
            # The system has no thread to spare. A retry waits, where giving the run up would bring it straight back.
            self._function_ended(self._failure(error))
            env.branches.thread_ended()

    async def _call_function(self, function: Callable[[], object], caller: Caller) -> None:
        ended = await attempt(self._scope, function, caller)
        # What a function returns or raises while it unwinds means nothing.
        if not self.operations.told:
            self._function_ended(returned(ended.value) if ended.error is None else self._failure(ended.error))

    def _failure(self, error: BaseException) -> Failed:
        is_rejection = any(isinstance(cause, EffectRejectedError) for cause in causes(error))
        return Failed(summary_of(error), not is_rejection, self.operations.keys_behind(error))

    def _function_ended(self, end: StepEnd | None) -> None:
        with self.env.lock:
            if self.has_returned:
                return
            self.has_returned = True
            if end and not self.operations.told and not self.operations.previews.are_lost:
                self._close(end)
            elif not self._end and not self.env.stop.is_requested:
                # Only the end of the process does this, as when it is interrupted.
                self.env.stop.signal("handover")
            self.env.changes.notify()

    def _journal_is_full(self) -> None:
        most = f"{JOURNAL_OPERATIONS} operations or {JOURNAL_BYTES // 2**20} MiB"
        advice = "Return ctx.continue_with(input) sooner, to start a new one"
        message = f"journal_full: The journal has reached its limit of {most}. {advice}"
        self._close(Failed(summary_of(PausepointError("journal_full", message))))

    def _close(self, end: StepEnd) -> None:
        if self._end:
            return
        self._end = end
        self.operations.previews.cut_short()
        if not isinstance(end, Failed):
            self.operations.replay.block_if_unreplayed()
        self.operations.close()
        self.waits.drop_all()
        self.calls.abort()
        self.env.changes.notify()

    def _is_drained(self) -> bool:
        # Nothing more of a call is recorded once the step has ended, or the server has taken the run.
        must_await_calls = not self._end and not self.env.stop.revoked
        must_await_receives = isinstance(self._end, Continued) and self.waits.is_receiving
        return not (self.effects.in_flight or (must_await_calls and self.calls.running) or must_await_receives)

    async def _unwind(self) -> None:
        """Cancels the function. This comes after the drain, so its `finally` closes nothing that an effect uses."""
        env, operations = self.env, self.operations
        root = operations.root
        with env.lock:
            operations.close()
            cancel_the_rest = env.branches.cancel_later()
            if isinstance(root, asyncio.Task):
                operations.told.add(root)
                env.branches.cancel([root])
        # The function cancels most of its tasks itself, and they must not be cancelled twice. Python 3.10 cannot say
        # which those are, so there all are cancelled in the same turn, which counts as once.
        if len(env.branches.tasks) > 1 and sys.version_info >= (3, 11):
            reacted = Promise[None]()
            env.loop.after_reaction(lambda: reacted.resolve(None))
            await env.loop.wait(reacted)
        with env.lock:
            cancel_the_rest()
            operations.reject_pending()

    def _conclude(self) -> StepEnd | None:
        operations, end = self.operations, self._end
        operations.close()
        # While tasks are cleaning up, one that has not been cancelled may be doing part of that for them.
        if (isinstance(end, Failed) or end is None) and not self.env.branches.is_cancelling:
            self.env.branches.cancel(self.env.branches.tasks)
        operations.reject_pending()
        if self.env.stop.blocked:
            return None
        if isinstance(end, Failed):
            if end.is_retryable and self.env.agent._retry.ask_again:
                end.ask_again = operations.log.calls_to_ask_again(end.escaped_keys)
            return end
        if self.effects.are_unfinished:
            return None
        if end:
            self._lost.step_succeeded()
        if isinstance(end, Continued):
            end.unread_message_ids = self.waits.unread_message_ids
        return end
