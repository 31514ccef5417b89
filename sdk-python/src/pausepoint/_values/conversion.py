"""Shapes an input to the type that an agent's annotation names.

Anybody who can view a run sees its error, while only some may read its input. So no message quotes a value, and none
carries the error of a parser or a validator, which might.
"""

import dataclasses
import inspect
import sys
import typing
from collections import abc, deque
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pausepoint._values.format import untyped
from pausepoint._values.instances import is_record_class, tuple_fields
from pausepoint._values.models import is_model_class
from pausepoint._values.paths import Refusal, Segment, kind_of
from pausepoint._values.standard import parser_of

_COLLECTIONS: dict[object, type] = {
    **dict.fromkeys((list, abc.Sequence, abc.MutableSequence), list),
    **dict.fromkeys((set, abc.Set, abc.MutableSet), set),
    **{cls: cls for cls in (tuple, frozenset, deque)},
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)


def convert(value: object, annotation: object, *, path: str = "input") -> object:
    """The decoded value as an instance of `annotation`. An annotation that it does not know changes nothing."""
    try:
        return _convert(value, annotation)
    except Refusal as refusal:
        error = refusal.error(path)
    # Raised out here, it has no context.
    raise error


def _misfit(problem: str) -> Refusal:
    return Refusal("invalid_input", problem)


def _expected(what: str, value: object) -> Refusal:
    return _misfit(f"must be {what}, and is {'None' if value is None else kind_of(value)}")


def _at(segment: Segment, value: object, annotation: object) -> object:
    try:
        return _convert(value, annotation)
    except Refusal as refusal:
        raise refusal.under(segment) from None


def _convert(value: object, annotation: object) -> object:
    origin: object = get_origin(annotation)
    arguments: tuple[object, ...] = get_args(annotation)
    if origin is Annotated or getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
        return _convert(value, arguments[0])
    if origin is Union or origin is UnionType:
        return _one_of(value, arguments)
    if origin is Literal:
        return _literal(value, arguments)
    if isinstance(annotation, typing.NewType):
        return _convert(value, annotation.__supertype__)
    if type(annotation).__name__ == "TypeAliasType":
        return _convert(value, getattr(annotation, "__value__", object))
    cls = origin or annotation
    if not isinstance(cls, type):
        return value
    if cls in _COLLECTIONS:
        return _collection(value, _COLLECTIONS[cls], arguments)
    if cls in _MAPPINGS:
        return _mapping(value, *(arguments if len(arguments) == 2 else (object, object)))
    if is_typed_dict(cls):
        return _typed_dict(value, cls)
    if cls in type(value).__mro__ and not (cls is int and isinstance(value, bool)):
        return value
    return instance_from(value, cls)


def instance_from(value: object, cls: type) -> object:
    """Makes an instance in the class's own way, so its validators run. A misfit is raised as a Refusal."""
    if is_model_class(cls):
        return _model(value, cls)
    return _record(value, cls) if is_record_class(cls) else _scalar(value, cls)


def is_typed_dict(cls: type) -> bool:
    return issubclass(cls, dict) and hasattr(cls, "__required_keys__")


def _one_of(value: object, options: tuple[object, ...]) -> object:
    if type(value) in options:
        return value
    refusals = []
    for option in options:
        try:
            if option is not NoneType:
                return _convert(value, option)
        except Refusal as refusal:
            refusals.append(refusal)
    if len(refusals) == 1:
        raise refusals[0]
    raise _misfit(f"fits none of {', '.join(getattr(option, '__name__', 'its types') for option in options)}")


def _literal(value: object, options: tuple[object, ...]) -> object:
    for option in options:
        plain = option.value if isinstance(option, Enum) else option
        if value is option or (type(value) is type(plain) and value == plain):
            return option
    raise _misfit(f"must be one of {', '.join(map(repr, options))}")


def _collection(value: object, cls: type, arguments: tuple[object, ...]) -> object:
    if not isinstance(value, list | tuple | set | frozenset | deque):
        raise _expected("a list", value)
    if cls is not tuple or not arguments or arguments[-1] is Ellipsis:
        arguments = (arguments[:1] or (object,)) * len(value)
    if len(arguments) != len(value):
        raise _misfit(f"must have {len(arguments)} items")
    items = [_at(index, item, arguments[index]) for index, item in enumerate(value)]
    if isinstance(value, deque) and cls is deque:
        return deque(items, value.maxlen)
    try:
        return untyped(cls)(items)
    except TypeError:
        raise _misfit("has an item that a set cannot hold") from None


def _mapping(value: object, key_type: object, item_type: object) -> object:
    if not isinstance(value, dict):
        raise _expected("a dict", value)
    # A copy keeps the class, and the factory of a defaultdict.
    entries = value.copy()
    entries.clear()
    for index, (key, item) in enumerate(value.items()):
        # JSON has only text for keys.
        is_number = key_type is int and isinstance(key, str) and len(key) < 100 and key.removeprefix("-").isdecimal()
        converted = int(key) if is_number else _at(("keys", index), key, key_type)
        entries[converted] = _at(("values", index), item, item_type)
    return entries


def _typed_dict(value: object, cls: type) -> object:
    if not isinstance(value, dict):
        raise _expected("a dict", value)
    hints = hints_of(cls)
    for name in sorted(getattr(cls, "__required_keys__", ())):
        # Under postponed annotations, the class counts a `NotRequired` key as required.
        if name not in value and "NotRequired[" not in str(cls.__annotations__[name]):
            raise _misfit("is missing").under(name)
    return {name: _at(name, item, hints[name]) if name in hints else item for name, item in value.items()}


def _record(value: object, cls: type) -> object:
    names = tuple_fields(cls)
    if names is not None and isinstance(value, list | tuple) and len(value) <= len(names):
        value = dict(zip(names, value, strict=False))
    if not isinstance(value, dict):
        raise _expected(f"a dict with the fields of {cls.__name__}", value)
    parameters = inspect.signature(cls).parameters
    hints = hints_of(cls)
    for name in value:
        # A misspelt field that was ignored would silently leave the default in force.
        if name not in parameters and name not in hints:
            raise _misfit(f"is not a field of {cls.__name__}").under(str(name))
    given = {}
    for name, parameter in parameters.items():
        if name in value:
            hint = hints.get(name, object)
            given[name] = _at(name, value[name], hint.type if isinstance(hint, dataclasses.InitVar) else hint)
        elif parameter.default is parameter.empty and name in hints:
            raise _misfit("is missing").under(name)
    try:
        return untyped(cls)(**given)
    except Exception as error:
        raise _refused_by(cls, error) from None


def _model(value: object, cls: type) -> object:
    validate = untyped(getattr(cls, "model_validate", None))
    # A model from another program arrives with the names of its fields, and not their aliases.
    options = {"by_name": True} if "by_name" in inspect.signature(validate).parameters else {}
    try:
        # Reading attributes would let an object of any class carry in instances that have not been validated.
        return validate(value, from_attributes=False, **options)
    except Exception as error:
        raise _refused_by(cls, error) from None


def _refused_by(cls: type, error: Exception) -> Refusal:
    if type(error).__name__ != "ValidationError" or not hasattr(error, "errors"):
        return _misfit(f"was refused by {cls.__name__}, with {kind_of(error)}")
    first = error.errors()[0]
    refusal = _misfit("is missing" if first["type"] == "missing" else f"does not fit {cls.__name__} ({first['type']})")
    for segment in reversed(first["loc"]):
        refusal.under(segment)
    return refusal


def _scalar(value: object, cls: type) -> object:
    is_number = type(value) in (int, float)
    parse = parser_of(cls)
    if not (parse or issubclass(cls, Enum) or cls in (str, int, float, bool, bytes, timedelta, NoneType)):
        return value
    with suppress(ValueError, TypeError, ArithmeticError, LookupError):
        if issubclass(cls, Enum):
            is_name = isinstance(value, str) and all(member.value != value for member in cls)
            return cls[str(value)] if is_name else cls(value)
        if parse and (isinstance(value, str) or (cls is Decimal and is_number)):
            return parse(str(value))
        if cls is float and is_number:
            return untyped(float)(value)
        if cls is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if cls is timedelta and is_number:
            return untyped(timedelta)(seconds=value)
        if cls is bytes and isinstance(value, str):
            return value.encode()
    if issubclass(cls, Enum):
        raise _misfit(f"is not a member of {cls.__name__}")
    if parse and isinstance(value, str):
        raise _misfit(f"is not a valid {cls.__name__}{' in ISO 8601' if cls in (date, datetime) else ''}")
    raise _expected(f"of type {cls.__name__}", value)


def hints_of(cls: type) -> dict[str, object]:
    """Each is resolved alone, so that a name that only type checkers know leaves just its own field unconverted."""
    hints: dict[str, object] = {}
    for base in reversed(cls.__mro__):
        scope = getattr(sys.modules.get(base.__module__), "__dict__", {})
        for name, annotation in inspect.get_annotations(base).items():
            hints[name] = object
            with suppress(Exception):
                holder = SimpleNamespace(__annotations__={name: annotation})
                hints |= typing.get_type_hints(holder, scope, {base.__name__: base})
    return hints
