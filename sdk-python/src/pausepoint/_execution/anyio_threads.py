"""Makes a stop wait for `anyio.to_thread`, through which Starlette and several agent frameworks run plain functions.

Its threads serve every run in turn, and a cancellation leaves their work running. So each piece of
work is counted, as it is for the standard library's pools. httpx depends on anyio, so it is always there.
"""

import asyncio
import functools
import threading
from collections.abc import Awaitable
from typing import cast

import anyio
import anyio.abc

from pausepoint._execution.scope import SCOPE
from pausepoint._execution.tracking import in_scope, wrap
from pausepoint._functions import Variadic


@functools.cache
def follow_anyio_threads() -> None:
    """Call it on an event loop. It wraps the backend, because programs import `run_sync` itself by name."""
    # This loads the backend.
    anyio.current_time()
    for backend in anyio.abc.AsyncBackend.__subclasses__():
        wrap(backend, "run_sync_in_worker_thread", _following)


def _following(original: Variadic) -> object:
    async def run_in_thread(function: Variadic, *args: object, **kwargs: object) -> object:
        scope = SCOPE.get()
        if scope is None or (branches := scope.branches) is None:
            return await cast(Awaitable[object], original(function, *args, **kwargs))
        # The thread takes this as it begins, or else the task as it gives up. Whichever does ends the count.
        claim = threading.Lock()

        def counted(*arguments: object) -> object:
            if not claim.acquire(blocking=False):
                raise asyncio.CancelledError
            try:
                with in_scope(scope):
                    return function(*arguments)
            finally:
                branches.thread_ended()

        branches.thread_began()
        try:
            # A thread that anyio starts for this outlives it, and belongs to no run.
            with in_scope(None):
                return await cast(Awaitable[object], original(counted, *args, **kwargs))
        finally:
            if claim.acquire(blocking=False):
                branches.thread_ended()

    return run_in_thread
