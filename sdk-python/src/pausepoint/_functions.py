"""The types of functions that users give us, whose parameters can be anything."""

import inspect
from typing import Protocol, cast


class Function(Protocol):
    """Any function fits this, whatever its parameters."""

    @property
    def __call__(self) -> object: ...


class Variadic(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


def checked_function(what: str, function: object) -> Variadic:
    if not callable(function):
        raise TypeError(f"{what} must be a function, not {function!r}")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{what} must return its result, and not yield. Send pieces to readers with ctx.emit")
    return cast(Variadic, function)


def is_async(function: Variadic) -> bool:
    """Also true for an object with an async `__call__`, and for a plain decorator around an async function."""
    return any(map(inspect.iscoroutinefunction, (function, inspect.unwrap(function), type(function).__call__)))
