"""`attach`, and what entering and leaving its block does."""

import asyncio
import atexit
import threading
from collections.abc import Mapping
from contextlib import suppress

from pausepoint._attach.blocks import BLOCKS, Block
from pausepoint._attach.owner import AttachedOwner
from pausepoint._attach.run import AttachedRun
from pausepoint._checks import check_agent_name
from pausepoint._execution.callers import BLOCKING, Caller, LoopCaller, run_blocking
from pausepoint._execution.scope import SCOPE, Scope, set_process_scope
from pausepoint._execution.tracking import follow_threads
from pausepoint._server import Server

_EXIT_SECONDS = 5


def attach(
    agent: str,
    *,
    labels: Mapping[str, str] | None = None,
    url: str | None = None,
    token: str | None = None,
    project: str | None = None,
) -> "Attachment":
    """Puts this process's `@effect` functions behind the gate, for the length of a `with` or `async with` block.

    A pause then stops the effects and nothing else. There is no checkpoint, so nothing is resumed after a crash.
    """
    return Attachment(Server.resolve(url, token, project), check_agent_name(agent), dict(labels or {}))


class Attachment:
    def __init__(self, server: Server, agent: str, labels: Mapping[str, str]) -> None:
        self._server = server
        self._agent = agent
        self._labels = labels
        self._block: Block | None = None

    @property
    def run_id(self) -> str:
        """The block's run. It changes if the server has ended that run, as after a long outage."""
        if self._block is None or self._block.run.run_id is None:
            raise RuntimeError("There is no run until the block has been entered")
        return self._block.run.run_id

    def __enter__(self) -> "Attachment":
        return run_blocking(self._enter(BLOCKING))

    async def __aenter__(self) -> "Attachment":
        return await self._enter(LoopCaller.current())

    def __exit__(self, *_: object) -> None:
        block = self._leave()
        # If we do not wait, the run ends once that effect has.
        if block and not _has_effect_that_cannot_end(block):
            run_blocking(BLOCKING.wait(block.run.closed))

    async def __aexit__(self, *_: object) -> None:
        if block := self._leave():
            await LoopCaller.current().wait(block.run.closed)

    async def _enter(self, caller: Caller) -> "Attachment":
        if self._block is not None:
            raise RuntimeError("This block has been entered already. Call attach() for each block")
        if (scope := SCOPE.get()) and not isinstance(scope.owner, AttachedOwner):
            raise RuntimeError("attach() is for code that is in no run. An agent's effects already pass the gate")
        block = self._block = Block(AttachedRun(self._server, self._agent, self._labels))
        try:
            if error := await caller.wait(block.run.opened):
                raise error
        except BaseException:
            block.run.close()
            raise
        follow_threads()
        _register(block)
        self._outer_scope = SCOPE.set(Scope(AttachedOwner(block)))
        return self

    def _leave(self) -> Block | None:
        """Gives the block, if this process has its run to wait for."""
        # A framework may leave the block in another task than it entered it in.
        with suppress(ValueError):
            SCOPE.reset(self._outer_scope)
        if self._block is None or self._block.is_inherited:
            return None
        self._block.run.close()
        return self._block


def _register(block: Block) -> None:
    def forget() -> None:
        with BLOCKS.lock:
            BLOCKS.all = tuple(other for other in BLOCKS.all if other is not block)
            if not BLOCKS.all:
                set_process_scope(None)

    with BLOCKS.lock:
        BLOCKS.all = (*BLOCKS.all, block)
        set_process_scope(Scope(AttachedOwner(None)))
    block.run.closed.then(forget)


@atexit.register
def _finish_runs() -> None:
    """A block may have been left without waiting, as on a second Ctrl-C. Its thread would die with reports unsent."""
    for block in BLOCKS.all:
        if not block.is_inherited:
            closed = threading.Event()
            block.run.closed.then(closed.set)
            block.run.close()
            closed.wait(_EXIT_SECONDS)


def _has_effect_that_cannot_end(block: Block) -> bool:
    """While this thread waits, neither its own event loop nor a stopped one would take an effect further."""
    loops = [caller.loop for caller in list(block.callers) if isinstance(caller, LoopCaller)]
    with suppress(RuntimeError):
        if asyncio.get_running_loop() in loops:
            return True
    return not all(loop.is_running() for loop in loops)
