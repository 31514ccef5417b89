"""Lets one coroutine serve both async and plain functions.

An operation is written once, as a coroutine that awaits only through its `Caller`. For a plain function the caller
blocks its thread instead of yielding, so `run_blocking` can take the coroutine to its end in one step.
"""

import asyncio
import contextlib
import contextvars
import inspect
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import TypeVar, cast

from pausepoint._execution.promise import Promise

_Value = TypeVar("_Value")

_TURNS_TO_REACT = 16
"""A result takes about three turns of the event loop to pass through each task, `gather` or `wait` on its way."""


class LoopCaller:
    """Code on an event loop."""

    _of_thread = threading.local()

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._posted: deque[Callable[[], object]] = deque()
        self._is_woken = False
        self._no_run = contextvars.Context()
        # The loop refers to its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()

    @classmethod
    def current(cls) -> "LoopCaller":
        loop = asyncio.get_running_loop()
        caller: LoopCaller | None = getattr(cls._of_thread, "caller", None)
        if caller is None or caller.loop is not loop:
            caller = cls._of_thread.caller = cls(loop)
        return caller

    def post(self, callback: Callable[[], object]) -> None:
        """Has the loop call it soon. Any thread may post, and many posts share one wake-up."""
        self._posted.append(callback)
        if not self._is_woken:
            self._is_woken = True
            # A loop that has been closed has nobody left to tell.
            with contextlib.suppress(RuntimeError):
                self.loop.call_soon_threadsafe(self._run_posted, context=self._no_run)

    def after_reaction(self, callback: Callable[[], object]) -> None:
        """Calls it once the loop's tasks have had time to react to all that was posted before."""

        def turn(left: int) -> None:
            if left:
                self.loop.call_soon(turn, left - 1)
            else:
                callback()

        self.post(lambda: turn(_TURNS_TO_REACT))

    async def wait(self, promise: Promise[_Value]) -> _Value:
        """Always yields, so that a long replay does not keep the loop to itself."""
        if promise.is_done:
            await asyncio.sleep(0)
        else:
            woken = self.loop.create_future()
            promise.then(lambda: self.post(lambda: _wake(woken)))
            await woken
        return promise.value

    async def wait_through_cancellation(self, promise: Promise[_Value]) -> _Value:
        while not promise.is_done:
            with contextlib.suppress(asyncio.CancelledError):
                await self.wait(promise)
        return promise.value

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def perform(self, function: Callable[[], object]) -> object:
        result = function()
        return await cast(Awaitable[object], result) if inspect.isawaitable(result) else result

    def start(self, work: Coroutine[object, None, None], on_end: Callable[[], None]) -> None:
        """Runs it in a task that is none of the run's branches, so cancelling those does not reach it."""
        task = asyncio.Task(work, loop=self.loop)
        self._tasks.add(task)

        def ended(_: object) -> None:
            self._tasks.discard(task)
            on_end()

        task.add_done_callback(ended)

    def _run_posted(self) -> None:
        self._is_woken = False
        for _ in range(len(self._posted)):
            try:
                self._posted.popleft()()
            except Exception as error:
                self.loop.call_exception_handler({"message": "A callback of Pausepoint failed", "exception": error})


class BlockingCaller:
    """A plain function. Its operations run in its own thread, so they can use what is bound to that thread."""

    async def wait(self, promise: Promise[_Value]) -> _Value:
        if not promise.is_done:
            woken = threading.Lock()
            woken.acquire()
            promise.then(woken.release)
            woken.acquire()
        return promise.value

    wait_through_cancellation = wait

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def perform(self, function: Callable[[], object]) -> object:
        result = function()
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("The function returned a coroutine, which has not been run. Define it with `async def`")
        return result

    def start(self, work: Coroutine[object, None, None], on_end: Callable[[], None]) -> None:
        try:
            run_blocking(work)
        finally:
            on_end()


BLOCKING = BlockingCaller()
Caller = LoopCaller | BlockingCaller


def run_blocking(work: Coroutine[object, None, _Value]) -> _Value:
    """Runs a coroutine that awaits only through `BLOCKING`."""
    try:
        work.send(None)
    except StopIteration as stopped:
        return cast(_Value, stopped.value)
    work.close()
    raise RuntimeError("A plain function's operation awaited the event loop")


class Abortable:
    """The stretch of a task in which an agent's function runs. A thread cannot be aborted, and so runs on."""

    def __init__(self, caller: Caller) -> None:
        self.was_aborted = False
        self._caller = caller
        self._task: asyncio.Task[object] | None = None
        self._is_over = False

    def __enter__(self) -> None:
        if isinstance(self._caller, LoopCaller):
            self._task = asyncio.current_task()

    def __exit__(self, *_: object) -> None:
        self._is_over = True

    def abort(self) -> None:
        """Any thread may call it."""
        if isinstance(self._caller, LoopCaller):
            self._caller.post(self.abort_here)

    def abort_here(self) -> None:
        if self._is_over or self.was_aborted:
            return
        self.was_aborted = True
        if self._task:
            self._task.cancel()


def _wake(woken: "asyncio.Future[None]") -> None:
    if not woken.done():
        woken.set_result(None)
