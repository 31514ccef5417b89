"""Reads what a function's annotations name."""

import inspect
from contextlib import suppress
from types import SimpleNamespace
from typing import get_args, get_origin, get_type_hints

from pausepoint._values.conversion import hints_of, is_typed_dict
from pausepoint._values.format import untyped
from pausepoint._values.instances import is_record_class
from pausepoint._values.models import is_model_class


def hint_of(function: object, name: str) -> object:
    """The type of a parameter, or of "return". It is `object` if there is none, or if only type checkers know it."""
    with suppress(Exception):
        inner = inspect.unwrap(untyped(function))
        signature = inspect.signature(inner)
        annotation = signature.return_annotation if name == "return" else signature.parameters[name].annotation
        if annotation is not signature.empty:
            holder = SimpleNamespace(__annotations__={name: annotation})
            return get_type_hints(holder, getattr(inner, "__globals__", {}), include_extras=True)[name]
    return object


def add_named(annotation: object, named: dict[int, object]) -> None:
    """Adds all that the annotation names, at any depth. They are kept by id, since some cannot be hashed."""
    if annotation is object or id(annotation) in named:
        return
    named[id(annotation)] = annotation
    for part in _parts_of(annotation):
        add_named(part, named)


def classes_in(annotation: object) -> list[type]:
    named: dict[int, object] = {}
    add_named(annotation, named)
    return [each for each in named.values() if isinstance(each, type) and get_origin(each) is None]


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
