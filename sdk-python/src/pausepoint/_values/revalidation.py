"""Validates the instances in an input that came from outside.

Decoding restores an instance without running its validators, and any caller of the API can write a class's name. So
each instance of a class that the annotation allows is made again from its fields, as if they had been sent as plain
JSON. No other class's constructor is run, and `convert` refuses its instance where the annotation names another.
"""

import inspect
from collections import deque
from typing import TYPE_CHECKING

from pausepoint._values.annotations import add_named
from pausepoint._values.conversion import instance_from
from pausepoint._values.format import untyped
from pausepoint._values.instances import is_record_class
from pausepoint._values.models import is_model, is_model_class
from pausepoint._values.paths import Refusal, Segment

if TYPE_CHECKING:
    from pydantic import BaseModel


def revalidate(value: object, annotation: object) -> object:
    """The decoded input, with its instances made anew. It still has to be converted."""
    validator = _Validator(annotation)
    try:
        return validator.value(value)
    except Refusal as refusal:
        error = refusal.error("input")
    raise error


class _Validator:
    def __init__(self, annotation: object) -> None:
        self._allowed: dict[int, object] = {}
        add_named(annotation, self._allowed)

    def value(self, value: object, segment: Segment | None = None) -> object:
        try:
            return self._remade(value)
        except Refusal as refusal:
            raise (refusal if segment is None else refusal.under(segment)) from None

    def _remade(self, value: object) -> object:
        cls = type(value)
        if is_model_class(cls) or is_record_class(cls):
            return self._instance(value) if any(id(base) in self._allowed for base in cls.__mro__) else value
        if isinstance(value, dict):
            entries = value.copy()
            entries.clear()
            for index, (key, item) in enumerate(value.items()):
                segment = key if isinstance(key, str) else ("values", index)
                entries[self.value(key, ("keys", index))] = self.value(item, segment)
            return entries
        if isinstance(value, list | tuple | set | frozenset | deque):
            items = [self.value(item, index) for index, item in enumerate(value)]
            return deque(items, value.maxlen) if isinstance(value, deque) else untyped(cls)(items)
        return value

    def _instance(self, value: object) -> object:
        cls = type(value)
        # A subclass may have fields of further classes.
        add_named(cls, self._allowed)
        if is_model(value) and value.__pydantic_root_model__:
            return instance_from(self.value(vars(value).get("root")), cls)
        fields = _model_arguments(value) if is_model(value) else _record_arguments(value)
        return instance_from({name: self.value(item, name) for name, item in fields.items()}, cls)


def _model_arguments(model: "BaseModel") -> dict[str, object]:
    state = vars(model)
    return (model.__pydantic_extra__ or {}) | {
        field.validation_alias if isinstance(field.validation_alias, str) else name: state[name]
        for name, field in type(model).model_fields.items()
        if name in state and (name in model.model_fields_set or not _is_default(state[name], field.default))
    }


def _record_arguments(record: object) -> dict[str, object]:
    return {
        name: getattr(record, name)
        for name, parameter in inspect.signature(type(record)).parameters.items()
        if hasattr(record, name) and not _is_default(getattr(record, name), parameter.default)
    }


def _is_default(value: object, default: object) -> bool:
    """A default is not validated, and need not fit its own annotation, as in `note: str = None`."""
    return type(value) is type(default) and value == default
