import asyncio
import concurrent.futures
import contextvars
import logging
import threading
from collections.abc import Callable, Coroutine
from typing import TypeVar

from pausepoint._execution.callers import LoopCaller
from pausepoint._time import Cancel

_log = logging.getLogger("pausepoint")
_Value = TypeVar("_Value")

THREAD_NAME = "pausepoint connection"


class Background:
    """A thread with an event loop, for the worker's connection and timers.

    An agent that blocks its own loop therefore delays no heartbeat, signal or effect's result.
    """

    def __init__(self, name: str = THREAD_NAME) -> None:
        self.lock = threading.RLock()
        self._loop = asyncio.new_event_loop()
        self.post = LoopCaller(self._loop).post
        self._tasks: set[asyncio.Task[object]] = set()
        thread = threading.Thread(target=self._serve, name=name, daemon=True)
        contextvars.Context().run(thread.start)

    def after(self, seconds: float, callback: Callable[[], None]) -> Cancel:
        """Calls it with the lock held. Hold the lock to cancel it."""
        handle: asyncio.TimerHandle | None = None
        is_cancelled = False

        def fire() -> None:
            with self.lock:
                if not is_cancelled:
                    callback()

        def arm() -> None:
            nonlocal handle
            handle = None if is_cancelled else self._loop.call_later(seconds, fire)

        def cancel() -> None:
            nonlocal is_cancelled
            is_cancelled = True
            # A short timer is left to fire in vain, which is cheaper than waking this thread for it.
            if seconds > 1:
                self.post(lambda: handle.cancel() if handle else None)

        self.post(arm)
        return cancel

    def start(self, work: Coroutine[object, None, object]) -> "asyncio.Task[object]":
        """Call it on this thread."""
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_ended)
        return task

    def submit(self, work: Coroutine[object, None, _Value]) -> "concurrent.futures.Future[_Value]":
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, self._loop)

    async def cancel_tasks(self) -> None:
        # An HTTP library can lose a cancellation that comes just as a connection is made.
        while tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.1)

    def close(self) -> None:
        self.post(self._loop.stop)

    def _task_ended(self, task: "asyncio.Task[object]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("A task of the worker failed", exc_info=task.exception())

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        self._loop.close()
