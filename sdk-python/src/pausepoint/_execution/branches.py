import asyncio
import sys
import threading
from collections.abc import Iterable

from pausepoint._execution.changes import Changes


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

    def cancel(self, tasks: Iterable["asyncio.Future[object]"]) -> None:
        """Cancels each at most once, because a second time would interrupt its `finally`. Call it on the loop."""
        with self._lock:
            for task in self.tasks.intersection(tasks) - self._cancelled:
                self._cancelled.add(task)
                if not _is_being_cancelled(task):
                    task.cancel("Pausepoint is stopping the run")

    def _task_ended(self, task: "asyncio.Future[object]") -> None:
        with self._lock:
            self.tasks.discard(task)
            self._cancelled.discard(task)
            self._changes.notify()


def _is_being_cancelled(task: "asyncio.Future[object]") -> bool:
    if sys.version_info >= (3, 11):
        return isinstance(task, asyncio.Task) and task.cancelling() > 0
    return False
