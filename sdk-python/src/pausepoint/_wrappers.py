"""`@call` and `@effect`, which turn each use of a function into an operation of the run that it is in."""

import asyncio
import functools
import inspect
import logging
import uuid
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import ParamSpec, TypeVar, cast, overload

from pausepoint._checks import check_text
from pausepoint._errors import PausepointError
from pausepoint._execution.callers import BLOCKING, Caller, LoopCaller, run_blocking
from pausepoint._execution.requests import EffectRequest, Request
from pausepoint._execution.scope import Scope, current_scope
from pausepoint._execution.tracking import counted_in
from pausepoint._execution.unawaited import must_be_awaited
from pausepoint._functions import Function, Variadic, checked_function, is_async
from pausepoint._values import hint_of

_log = logging.getLogger("pausepoint")
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class CurrentEffect:
    idempotency_key: str
    """Pass it to the other system. It is the same in every attempt at this effect."""


def current_effect() -> CurrentEffect:
    """What an effect's function passes on to the other system. Outside a run it gives a new key each time."""
    scope = current_scope()
    key = scope.inside.idempotency_key if scope and scope.inside else None
    return CurrentEffect(key or str(uuid.uuid4()))


@overload
def call(
    function: Callable[_Parameters, _Result],
    /,
    *,
    name: str | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> Callable[_Parameters, _Result]: ...


@overload
def call(
    function: str | None = None,
    /,
    *,
    name: str | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]: ...


def call(
    function: object = None,
    /,
    *,
    name: str | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> object:
    """Wraps a function that may safely be done again, such as a read or a request to a model.

    In a run its result is journalled, and a pause cancels it. Outside a run, and inside another operation, it is only
    called. `identity` takes the function's arguments and returns those that matter. `usage` takes its result and
    returns a `Usage`.
    """
    return _decorate(function, name, lambda wrapped, named: _Wrapper(wrapped, named, identity, model, usage))


@overload
def effect(
    function: Callable[_Parameters, _Result],
    /,
    *,
    name: str | None = None,
    idempotent: bool = False,
    reconcile: Function | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> Callable[_Parameters, _Result]: ...


@overload
def effect(
    function: str | None = None,
    /,
    *,
    name: str | None = None,
    idempotent: bool = False,
    reconcile: Function | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]: ...


def effect(
    function: object = None,
    /,
    *,
    name: str | None = None,
    idempotent: bool = False,
    reconcile: Function | None = None,
    identity: Function | None = None,
    model: str | None = None,
    usage: Function | None = None,
) -> object:
    """Wraps a function that changes the world, such as a payment, a mail or a write.

    In a run it passes the gate, a pause lets it finish, and a replay does not repeat it. Outside a run, and inside
    another effect, it is only called.

    `idempotent` promises that doing it twice under one `current_effect().idempotency_key` is the same as doing it once.
    `reconcile(idempotency_key, *args, **kwargs)` is asked when nobody knows how it ended. It returns
    `Happened(result)`, or False if the effect has not happened and no longer can. The other options are `call`'s.
    """
    if not isinstance(idempotent, bool):
        raise TypeError(f"idempotent must be True or False, not {idempotent!r}")

    def wrap(wrapped: object, named: str | None) -> _Wrapper:
        return _EffectWrapper(wrapped, named, identity, model, usage, idempotent, reconcile)

    return _decorate(function, name, wrap)


def _decorate(function: object, name: str | None, wrap: Callable[[object, str | None], "_Wrapper"]) -> object:
    if function is None or isinstance(function, str):
        return lambda wrapped: wrap(wrapped, name if function is None else function).as_function()
    return wrap(function, name).as_function()


class _Wrapper:
    def __init__(self, function: object, name: str | None, identity: object, model: str | None, usage: object) -> None:
        self._function = checked_function("What @call or @effect wraps", function)
        self._name = check_text("The operation's name", getattr(function, "__name__", None) if name is None else name)
        self._identity = None if identity is None else checked_function("identity", identity)
        self._usage = None if usage is None else checked_function("usage", usage)
        self._model = None if model is None else check_text("model", model)
        self._is_async = is_async(self._function)
        # It is read at first need, because it may name a class that is defined after the function.
        self._result_type = functools.cache(lambda: hint_of(self._function, "return"))
        try:
            self._signature: inspect.Signature | None = inspect.signature(self._function)
        except ValueError:
            # Some built-in functions have none.
            self._signature = None

    def as_function(self) -> object:
        """A real function of the same kind and signature, since frameworks read those to describe a tool."""

        async def awaited(*args: object, **kwargs: object) -> object:
            caller, scope = LoopCaller.current(), self._owning_scope()
            if scope is None:
                with self._only_calling():
                    return await caller.perform(lambda: self._function(*args, **kwargs))
            return await self._ask(scope, args, kwargs, caller)

        def blocking(*args: object, **kwargs: object) -> object:
            scope = self._owning_scope()
            if scope is None:
                with self._only_calling():
                    return self._function(*args, **kwargs)
            return run_blocking(self._ask(scope, args, kwargs, BLOCKING))

        must_be_awaited(awaited, _what_was_lost)
        return functools.wraps(self._function)(awaited if self._is_async else blocking)

    def _only_calling(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _refused(self, why: str) -> None:
        """A call that is not made loses nothing."""

    def _owning_scope(self) -> Scope | None:
        """None if the function is only to be called."""
        scope = current_scope()
        return None if scope is None or scope.inside else scope

    def _ask(
        self, scope: Scope, args: tuple[object, ...], kwargs: dict[str, object], caller: Caller
    ) -> Coroutine[object, None, object]:
        request = Request(
            name=self._name,
            arguments=self._arguments(args, kwargs),
            perform=lambda: self._function(*args, **kwargs),
            model=self._model,
            usage=self._usage,
            result_type=self._result_type,
        )
        return self._submit(scope, request, args, kwargs, caller)

    def _submit(
        self, scope: Scope, request: Request, args: tuple[object, ...], kwargs: dict[str, object], caller: Caller
    ) -> Coroutine[object, None, object]:
        return scope.owner.call(request, caller)

    def _arguments(self, args: tuple[object, ...], kwargs: dict[str, object]) -> object:
        """By name, so that it does not matter how they were passed, and so that `secrets` can find them."""
        try:
            named = self._signature.bind(*args, **kwargs).arguments if self._signature else {"args": args, **kwargs}
        except TypeError as error:
            raise TypeError(f"{self._name}: {error}") from None
        if self._identity:
            try:
                return self._identity(*args, **kwargs)
            except Exception as error:
                # A framework tells only the model of a tool's error. Its text may hold an argument.
                _log.warning('The identity function of "%s" raised %s', self._name, type(error).__name__)
                self._refused("its identity function raised")
                raise
        if next(iter(named), None) in ("self", "cls"):
            return dict(list(named.items())[1:])
        return named


class _EffectWrapper(_Wrapper):
    def __init__(
        self,
        function: object,
        name: str | None,
        identity: object,
        model: str | None,
        usage: object,
        idempotent: bool,
        reconcile: object,
    ) -> None:
        super().__init__(function, name, identity, model, usage)
        self._idempotent = idempotent
        self._reconcile = None if reconcile is None else checked_function("reconcile", reconcile)
        if self._reconcile and is_async(self._reconcile) and not self._is_async:
            raise TypeError(f'The effect "{self._name}" is a plain function, so its reconcile must be one too')
        if self._reconcile and self._is_async and not is_async(self._reconcile):
            self._reconcile = cast(Variadic, functools.partial(asyncio.to_thread, self._reconcile))

    def _refused(self, why: str) -> None:
        if (scope := current_scope()) and scope.lost:
            scope.lost.refused(self._name, why)

    def _only_calling(self) -> AbstractContextManager[None]:
        """It may outlive the effect around it, as when another in the same `gather` raises."""
        return counted_in(current_scope())

    def _owning_scope(self) -> Scope | None:
        scope = current_scope()
        inside = scope.inside if scope else None
        if inside is None:
            return scope
        if inside.idempotency_key and not inside.has_ended:
            return None
        where = "which has ended" if inside.has_ended else "which may be done again"
        self._refused(f'it was used inside "{inside.name}", {where}')
        message = f'The effect "{self._name}" was used inside "{inside.name}", {where}, and would pass no gate'
        raise PausepointError("nested_operation", message)

    def _submit(
        self, scope: Scope, request: Request, args: tuple[object, ...], kwargs: dict[str, object], caller: Caller
    ) -> Coroutine[object, None, object]:
        reconcile = self._reconcile
        asked = EffectRequest(
            **vars(request),
            idempotent=self._idempotent,
            reconcile=(lambda key: reconcile(key, *args, **kwargs)) if reconcile else None,
        )
        return scope.owner.effect(asked, caller)


def _what_was_lost(variables: Mapping[str, object]) -> str | None:
    wrapper = variables.get("self")
    return f'the effect "{wrapper._name}"' if isinstance(wrapper, _EffectWrapper) else None
