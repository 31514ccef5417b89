"""Shapes the result of an effect that an operator or `reconcile` has found to have happened.

What the effect's own function returned must reach the agent as it is, even where its annotation is not true. The
journal does not say who wrote a result, so the worker ends the text of its own with a line feed. JSON ignores that,
and the server's encoding of an operator's result never has one.
"""

from collections.abc import Callable
from types import NoneType
from typing import NoReturn

from pausepoint._errors import PausepointError
from pausepoint._execution.scope import NoGate, Scope
from pausepoint._execution.tracking import in_scope
from pausepoint._values import convert

OWN_RESULT_END = "\n"

_CONVERTING = Scope(NoGate("while a result was being converted"))
_USES = (
    *("getattribute", "setattr", "bool", "eq", "ne", "hash", "lt", "le", "gt", "ge", "str", "repr", "format"),
    *("int", "float", "index", "neg", "abs", "round", "len", "iter", "contains", "getitem", "setitem"),
)
"""`isinstance` counts too, because it reads `__class__`."""
_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or")


def shape_found(value: object, annotation: object, name: str, block: Callable[[str], None]) -> object:
    """A misfit gives a stand-in that blocks the run once it is used, so a function that ignores the result goes on."""
    if annotation is NoneType:
        return None
    try:
        with in_scope(_CONVERTING):
            return convert(value, annotation, path="result")
    except PausepointError as misfit:
        message = (
            f'The effect "{name}" was found to have happened, but the result that was given for it does not fit its '
            f"return annotation: {misfit}. Widen the annotation, as to `object`, handle that result in the agent, and "
            "deploy. Then retry the run. The effect is not repeated."
        )

    def use(*_: object) -> NoReturn:
        block(message)
        raise PausepointError("invalid_result", message)

    methods = [*_USES, *_OPERATORS, *(f"r{operator}" for operator in _OPERATORS)]
    return type("UnusableResult", (), {f"__{method}__": use for method in methods})()
