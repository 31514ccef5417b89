"""Tells a wrapped function which run it is in."""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from pausepoint._errors import PausepointError
from pausepoint._execution.branches import Branches
from pausepoint._execution.callers import Caller
from pausepoint._execution.lost_effects import LostEffects
from pausepoint._execution.requests import EffectRequest, Ended, Request
from pausepoint._execution.untracked import WriteWatch


class Owner(Protocol):
    """Carries out the operations of the code in its scope."""

    async def call(self, request: Request, caller: Caller) -> object: ...

    async def effect(self, request: EffectRequest, caller: Caller) -> object: ...


@dataclass(frozen=True)
class NoGate:
    """Owns code that cannot reach the gate. Its calls are only called, and its effects are refused."""

    where: str

    async def call(self, request: Request, caller: Caller) -> object:
        return await caller.perform(request.perform)

    async def effect(self, request: EffectRequest, caller: Caller) -> object:
        message = f'The effect "{request.name}" was used {self.where}, and would pass no gate'
        raise PausepointError("nested_operation", message)


@dataclass
class Inside:
    """The operation whose function is running."""

    key: str
    name: str
    idempotency_key: str | None = None
    """Only an effect has one."""
    has_ended: bool = False
    """A task or a thread that the function started may outlive it."""


@dataclass(frozen=True)
class Scope:
    owner: Owner
    branches: Branches | None = None
    """Where the tasks and threads that start here are counted, if a stop must wait for them."""
    inside: Inside | None = None
    watch: WriteWatch | None = None
    lost: LostEffects | None = None


SCOPE: ContextVar[Scope | None] = ContextVar("pausepoint", default=None)
_process_scope: Scope | None = None


def current_scope() -> Scope | None:
    return SCOPE.get() or _process_scope


def set_process_scope(scope: Scope | None) -> None:
    """For code that has no scope of its own. A thread does not inherit context variables, so `attach` needs this."""
    global _process_scope
    _process_scope = scope


async def attempt(scope: Scope, function: Callable[[], object], caller: Caller) -> Ended:
    """Runs one of the agent's functions in a scope. The lock must not be held."""
    token = SCOPE.set(scope)
    try:
        ended = Ended(await caller.perform(function))
    except GeneratorExit:
        # The garbage collector is closing it, in some other context.
        raise
    except BaseException as error:
        ended = Ended(error=error)
    if scope.inside:
        scope.inside.has_ended = True
    SCOPE.reset(token)
    # Ctrl-C reaches only the main thread. Elsewhere the agent has raised this itself.
    if isinstance(ended.error, KeyboardInterrupt) and threading.current_thread() is threading.main_thread():
        raise ended.error
    return ended
