"""Follows a run into the tasks and threads that its code starts.

Python gives a new thread no context. An effect there would find no run and pass no gate, and the run would look paused
while the thread worked on. So we wrap the standard library's ways of starting one. The wrappers change nothing for code
that is in no run.
"""

import asyncio
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextvars import Context
from typing import cast
from weakref import WeakSet

from pausepoint._execution.scope import SCOPE, NoGate, Scope
from pausepoint._functions import Variadic

_task_factories: WeakSet[object] = WeakSet()


@contextlib.contextmanager
def in_scope(scope: Scope | None) -> Iterator[None]:
    token = SCOPE.set(scope)
    try:
        yield
    finally:
        SCOPE.reset(token)


def counted_in(scope: Scope | None) -> contextlib.AbstractContextManager[None]:
    return scope.branches.counted() if scope and scope.branches is not None else contextlib.nullcontext()


@functools.cache
def follow_threads() -> None:
    """The wrappers stay for the life of the process, because another library may have wrapped them in its turn."""
    wrap(threading.Thread, "start", _following_start)
    wrap(ThreadPoolExecutor, "submit", _following_submit)
    wrap(ProcessPoolExecutor, "submit", _following_submit)
    wrap(Future, "add_done_callback", _following_callback)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: SCOPE.set(_in_child_process(SCOPE.get())))


def follow_tasks(loop: asyncio.AbstractEventLoop) -> None:
    previous = loop.get_task_factory()
    if previous in _task_factories:
        return
    factory: object
    if sys.version_info >= (3, 12) and previous is asyncio.eager_task_factory:
        # anyio, and so httpx, fails under an eager factory unless it can tell that asyncio has made it.
        factory = cast(Variadic, asyncio.create_eager_task_factory)(_following_tasks(cast(Variadic, asyncio.Task)))
    else:
        factory = _following_tasks(cast(Variadic, previous or _new_task))
    _task_factories.add(factory)
    cast(Variadic, loop.set_task_factory)(factory)


def _new_task(loop: asyncio.AbstractEventLoop, work: object, **options: object) -> object:
    return cast(Variadic, asyncio.Task)(work, loop=loop, **options)


def _following_tasks(original: Variadic) -> Variadic:
    def create(*args: object, **options: object) -> object:
        context = options.get("context")
        scope = context.get(SCOPE) if isinstance(context, Context) else SCOPE.get()
        task = original(*args, **options)
        # A task that starts inside an operation may be a shared client's, such as a pool's, and is left alone.
        if scope and scope.branches is not None and not scope.inside:
            scope.branches.add_task(cast("asyncio.Future[object]", task))
        return task

    return create


def wrap(owner: type, name: str, wrapper: Callable[[Variadic], object]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, functools.wraps(original)(cast(Variadic, wrapper(original))))


def _following_start(original: Variadic) -> object:
    def start(thread: threading.Thread) -> None:
        scope = SCOPE.get()
        if scope is None or thread.ident is not None:
            original(thread)
            return
        # A daemon, or a thread that starts inside an operation, is likely to serve a library for good.
        branches = None if thread.daemon or scope.inside else scope.branches
        run = thread.run

        def run_in_scope() -> None:
            del vars(thread)["run"]
            try:
                with in_scope(scope):
                    run()
            finally:
                if branches is not None:
                    branches.thread_ended()

        vars(thread)["run"] = run_in_scope
        if branches is not None:
            branches.thread_began()
        try:
            original(thread)
        except RuntimeError:
            if branches is not None:
                branches.thread_ended()
            raise

    return start


def _following_submit(original: Variadic) -> object:
    def submit(pool: Executor, function: Variadic, /, *args: object, **kwargs: object) -> object:
        scope = SCOPE.get()
        if scope is None:
            return original(pool, function, *args, **kwargs)

        if _shares_memory(pool):
            work: Variadic = functools.partial(_run_in, scope, function)
        elif isinstance(pool, ProcessPoolExecutor) and scope.branches is not None:
            work = functools.partial(_run_in, _in_child_process(scope), function)
        else:
            work = function
        # The pool's own threads outlive this piece of work, and belong to no run.
        with in_scope(None):
            future = cast("Future[object]", original(pool, work, *args, **kwargs))
            if (branches := scope.branches) is not None:
                branches.thread_began()
                future.add_done_callback(lambda _: branches.thread_ended())
        return future

    return submit


def _run_in(scope: Scope | None, function: Variadic, /, *args: object, **kwargs: object) -> object:
    with in_scope(scope):
        return function(*args, **kwargs)


def _in_child_process(scope: Scope | None) -> Scope | None:
    """The worker's connection is not there, so an operation would wait for ever. An effect keeps its key there."""
    if scope is None or scope.branches is None:
        return scope
    return Scope(NoGate("in a child process"), inside=scope.inside)


def _following_callback(original: Variadic) -> object:
    def add_done_callback(future: "Future[object]", fn: Variadic) -> None:
        scope = SCOPE.get()

        def run_in_scope(done: "Future[object]") -> None:
            # A pool survives a callback's Exception, but a cancellation would end its thread.
            with in_scope(scope), counted_in(scope), contextlib.suppress(asyncio.CancelledError):
                fn(done)

        original(future, fn if scope is None else run_in_scope)

    return add_done_callback


def _shares_memory(pool: Executor) -> bool:
    return isinstance(pool, ThreadPoolExecutor) and type(pool).__name__ != "InterpreterPoolExecutor"
