import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable, Iterable, Iterator

from pausepoint._execution.changes import Changes

_WHY = "Pausepoint is stopping the run"
_RECHECK_SECONDS = 0.1


class Branches:
    """The tasks and threads in which one execution's code is running. It has not stopped while any is left.

    These methods take the lock themselves.
    """

    def __init__(self, lock: threading.RLock, changes: Changes) -> None:
        self.tasks: set[asyncio.Future[object]] = set()
        self.threads = 0
        self._lock = lock
        self._changes = changes
        self._cancelled: set[asyncio.Future[object]] = set()

    def __len__(self) -> int:
        return len(self.tasks) + self.threads

    @property
    def is_cancelling(self) -> bool:
        return bool(self._cancelled)

    def add_task(self, task: "asyncio.Future[object]") -> None:
        with self._lock:
            self.tasks.add(task)
        task.add_done_callback(self._task_ended)

    def thread_began(self) -> None:
        with self._lock:
            self.threads += 1

    def thread_ended(self) -> None:
        with self._lock:
            self.threads -= 1
            self._changes.notify()

    @contextlib.contextmanager
    def counted(self) -> Iterator[None]:
        """Makes a stop wait for a stretch of code, in a task or thread that may be none of the branches."""
        self.thread_began()
        try:
            yield
        finally:
            self.thread_ended()

    def cancel(self, tasks: Iterable["asyncio.Future[object]"]) -> None:
        """Cancels each at most once, because a second time would interrupt its `finally`. Call it on the loop."""
        with self._lock:
            for task in self.tasks.intersection(tasks) - self._cancelled:
                self._cancelled.add(task)
                if not _closes_a_generator(task):
                    task.cancel(_WHY)

    def cancel_later(self) -> Callable[[], None]:
        """Gives a function that cancels the present tasks, except those that the agent has cancelled by then."""
        with self._lock:
            # A count above 0 proves nothing, since it stays there in a task that has survived a cancellation.
            counts = {task: _cancellations(task) for task in self.tasks}

        def cancel_unless_cancelled(task: "asyncio.Future[object]") -> None:
            if _cancellations(task) <= counts[task]:
                task.cancel(_WHY)
            elif not task.done():
                # A time-out takes its cancellation back, and the task then goes on.
                task.get_loop().call_later(_RECHECK_SECONDS, cancel_unless_cancelled, task)

        def cancel() -> None:
            with self._lock:
                for task in self.tasks.intersection(counts) - self._cancelled:
                    self._cancelled.add(task)
                    if not _closes_a_generator(task):
                        cancel_unless_cancelled(task)

        return cancel

    def _task_ended(self, task: "asyncio.Future[object]") -> None:
        with self._lock:
            self.tasks.discard(task)
            self._cancelled.discard(task)
            self._changes.notify()


def _cancellations(task: "asyncio.Future[object]") -> int:
    if sys.version_info >= (3, 11):
        return task.cancelling() if isinstance(task, asyncio.Task) else 0
    return 0


def _closes_a_generator(task: "asyncio.Future[object]") -> bool:
    """The loop starts such a task to run the `finally` of an async generator that was left unfinished."""
    return isinstance(task, asyncio.Task) and type(task.get_coro()).__name__ == "async_generator_athrow"
