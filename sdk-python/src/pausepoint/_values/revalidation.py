"""Validates the instances in an input that came from outside.

Decoding restores an instance without running its validators, and any caller of the API can write a class's name. So
each instance of a class that the annotation allows is made again from its fields, as if they had been sent as plain
JSON. No other class's constructor is run, and `convert` refuses its instance where the annotation names another.
"""

import inspect
from collections import deque
from typing import TYPE_CHECKING, get_args, get_origin

from pausepoint._values.conversion import hints_of, instance_from, is_typed_dict
from pausepoint._values.format import untyped
from pausepoint._values.instances import is_record_class
from pausepoint._values.models import is_model, is_model_class
from pausepoint._values.paths import Refusal, Segment

if TYPE_CHECKING:
    from pydantic import BaseModel


def revalidate(value: object, annotation: object) -> object:
    """The decoded input, with its instances made anew. It still has to be converted."""
    validator = _Validator()
    validator.allow(annotation)
    try:
        return validator.value(value)
    except Refusal as refusal:
        error = refusal.error("input")
    raise error


class _Validator:
    def __init__(self) -> None:
        self._allowed: dict[int, object] = {}
        """All that the annotation names, at any depth. They are kept by id, since some cannot be hashed."""

    def allow(self, annotation: object) -> None:
        if annotation is object or id(annotation) in self._allowed:
            return
        self._allowed[id(annotation)] = annotation
        for part in _parts_of(annotation):
            self.allow(part)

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
        self.allow(cls)
        if is_model(value) and value.__pydantic_root_model__:
            return instance_from(self.value(vars(value).get("root")), cls)
        fields = _model_arguments(value) if is_model(value) else _record_arguments(value)
        return instance_from({name: self.value(item, name) for name, item in fields.items()}, cls)


def _parts_of(annotation: object) -> list[object]:
    if (origin := get_origin(annotation)) is not None:
        return [origin, *get_args(annotation)]
    if not isinstance(annotation, type):
        # A NewType, an alias made by `type`, a TypeVar or an InitVar.
        inner = [getattr(annotation, name, None) for name in ("__supertype__", "__value__", "__bound__", "type")]
        return [*inner, *getattr(annotation, "__constraints__", ())]
    if is_model_class(annotation):
        # Until its first use, a model may know the class of a field only by name.
        annotation.model_rebuild(raise_errors=False)
        # `Page[Order]` is a subclass of `Page`, whose instances it accepts.
        generic = annotation.__pydantic_generic_metadata__["origin"]
        return [generic, *(field.annotation for field in annotation.model_fields.values())]
    return list(hints_of(annotation).values()) if is_record_class(annotation) or is_typed_dict(annotation) else []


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
