"""Values that only Python has, each as an object with a class marker and fields.

Decoding restores an instance's state. It does not run `__init__`, `__post_init__` or validators, which have run once
already and might change the value if they ran again.
"""

import dataclasses
import inspect
from collections.abc import Callable
from enum import Enum, Flag

from pausepoint._values.classes import ClassFinder, name_of
from pausepoint._values.format import CLASS, PYTHON, untyped
from pausepoint._values.models import build_model, describe_model, is_model, is_model_class, is_url_class
from pausepoint._values.paths import Refusal
from pausepoint._values.standard import build_standard, describe_standard, is_standard

_MEMBER = "$member"
"""Marks an object that is no record, so that a process without its class reads it as its `value` alone."""


def tuple_fields(cls: type) -> tuple[str, ...] | None:
    """The names of the fields, if it is a named tuple."""
    return getattr(cls, "_fields", None) if issubclass(cls, tuple) else None


def dataclass_fields(cls: type) -> "tuple[dataclasses.Field[object], ...] | None":
    """None also for a dataclass that holds more than its attributes."""
    if issubclass(cls, BaseException | dict | list | set | tuple | str | int | float):
        return None
    return dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else None


def is_record_class(cls: type) -> bool:
    return dataclass_fields(cls) is not None or tuple_fields(cls) is not None


def describe(value: object, can_store: Callable[[object], bool]) -> dict[str, object] | None:
    """The object that stands for the value, with its fields not yet encoded."""
    standard = describe_standard(value)
    name, fields = standard or (name_of(type(value)), _fields_of(value, can_store))
    return None if fields is None else {CLASS: PYTHON + name, **fields}


def _fields_of(value: object, can_store: Callable[[object], bool]) -> dict[str, object] | None:
    cls = type(value)
    if isinstance(value, Enum):
        if isinstance(value, Flag):
            return {_MEMBER: None, "value": value.value}
        return {_MEMBER: value.name, "value": value.value if can_store(value.value) else value.name}
    if isinstance(value, tuple) and (names := tuple_fields(cls)) is not None:
        return dict(zip(names, value, strict=True))
    if (declared := dataclass_fields(cls)) is not None:
        fields = {field.name: getattr(value, field.name) for field in declared if hasattr(value, field.name)}
        state = getattr(value, "__dict__", {})
        return fields | {name: item for name, item in state.items() if name not in fields and _is_added(cls, name)}
    if is_model(value):
        return describe_model(value, can_store)
    return {_MEMBER: None, "value": str(value)} if is_url_class(cls) else None


def build(name: str, fields: dict[str, object], classes: ClassFinder) -> object:
    try:
        if is_standard(name):
            return build_standard(name, fields)
        return _build(classes.find(name) or object, fields)
    except (Refusal, RecursionError):
        raise
    except Exception:
        raise Refusal("malformed", f"is not a well-formed {name.rpartition(':')[2][:60]}") from None


def _build(cls: type, fields: dict[str, object]) -> object:
    if issubclass(cls, Flag):
        return cls(fields["value"])
    if issubclass(cls, Enum):
        member = fields.get(_MEMBER)
        return cls[member] if isinstance(member, str) and member in cls.__members__ else cls(fields["value"])
    if (names := tuple_fields(cls)) is not None:
        given = getattr(cls, "_field_defaults", {}) | fields
        return untyped(tuple.__new__)(cls, [given[name] for name in names])
    if (declared := dataclass_fields(cls)) is not None:
        return _build_dataclass(cls, declared, fields)
    if is_model_class(cls):
        return build_model(cls, fields)
    if is_url_class(cls):
        return untyped(cls)(str(fields["value"]))
    if _MEMBER in fields:
        return fields.get("value")
    return {name: value for name, value in fields.items() if not name.startswith("$")}


def _build_dataclass(cls: type, declared: "tuple[dataclasses.Field[object], ...]", fields: dict[str, object]) -> object:
    instance: object = object.__new__(cls)
    for field in declared:
        if field.name in fields:
            value = fields.pop(field.name)
        elif field.default is not dataclasses.MISSING:
            value = field.default
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        elif field.init:
            raise Refusal("malformed", f"is missing, and {cls.__name__} has no default for it").under(field.name)
        else:
            continue
        object.__setattr__(instance, field.name, value)
    if fields and hasattr(instance, "__dict__"):
        vars(instance).update((name, value) for name, value in fields.items() if _is_added(cls, name))
    return instance


def _is_added(cls: type, name: str) -> bool:
    """Whether it is an attribute such as `__post_init__` may set. It may hide a default, but no method or property."""
    hidden = inspect.getattr_static(cls, name, None)
    return not (name.startswith(("__", "$")) or callable(hidden) or hasattr(type(hidden), "__get__"))
