"""The thread on which every request is sent and every response is read."""

import asyncio
import logging
import os
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar, cast

from pausepoint._execution.callers import Caller
from pausepoint._execution.promise import Promise
from pausepoint._execution.requests import Ended
from pausepoint._worker.background import Background

_Value = TypeVar("_Value")

_THREAD_NAME = "pausepoint http"
_CANCEL_AGAIN_SECONDS = 0.1
_lock = threading.RLock()
_of_process: dict[int, Background] = {}
"""A forked process has none of its parent's threads."""


class Job:
    """A piece of work on that thread. Any thread may start or abort one."""

    def __init__(self, work: Callable[[], Awaitable[object]]) -> None:
        self.ended = Promise[Ended]()
        with _lock:
            if os.getpid() not in _of_process:
                _of_process[os.getpid()] = Background(_THREAD_NAME)
        self._background = _of_process[os.getpid()]
        self._background.post(lambda: self._start(work))

    def abort(self) -> None:
        self._background.post(self._cancel)

    def _start(self, work: Callable[[], Awaitable[object]]) -> None:
        async def attempt() -> Ended:
            try:
                return Ended(await work())
            except Exception as error:
                return Ended(error=error)

        def ended(task: "asyncio.Task[object]") -> None:
            self.ended.resolve(
                Ended(error=asyncio.CancelledError()) if task.cancelled() else cast(Ended, task.result())
            )

        self._task = self._background.start(attempt())
        self._task.add_done_callback(ended)

    def _cancel(self) -> None:
        # An HTTP library can lose a cancellation that comes just as a connection is made.
        if self._task.cancel():
            self._task.get_loop().call_later(_CANCEL_AGAIN_SECONDS, self._cancel)


async def on_network(work: Callable[[], Awaitable[_Value]], caller: Caller) -> _Value:
    job = Job(work)
    try:
        ended = await caller.wait(job.ended)
    except BaseException:
        job.abort()
        raise
    if ended.error:
        raise ended.error
    return cast(_Value, ended.value)


# The caller's own client logs each request. Here it would be logged again, and so would a redirect's signed address.
for _library in ("httpx", "httpx2"):
    logging.getLogger(_library).addFilter(lambda _: threading.current_thread().name != _THREAD_NAME)
