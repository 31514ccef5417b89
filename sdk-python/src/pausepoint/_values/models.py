"""Pydantic's models, for programs that have imported Pydantic 2.

A model is stored as its state and not as its dump. Serialisers, aliases and validators need not undo each other, and
the models of some clients hold values that their own validation would refuse.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING, TypeGuard

from pausepoint._values.classes import loaded
from pausepoint._values.format import untyped
from pausepoint._values.paths import Refusal

if TYPE_CHECKING:
    from pydantic import BaseModel


def is_model_class(cls: type) -> "TypeGuard[type[BaseModel]]":
    return loaded("pydantic.main:BaseModel") in cls.__mro__[1:] and hasattr(cls, "model_fields")


def is_model(value: object) -> "TypeGuard[BaseModel]":
    return is_model_class(type(value))


def is_url_class(cls: type) -> bool:
    return cls.__module__.startswith(("pydantic.", "pydantic_core")) and hasattr(cls, "unicode_string")


def describe_model(model: "BaseModel", can_store: Callable[[object], bool]) -> dict[str, object]:
    declared, state = type(model).model_fields, vars(model)
    fields: dict[str, object] = {name: state[name] for name in declared if name in state}
    extra = model.__pydantic_extra__ or {}
    clashing = {name: value for name, value in extra.items() if name in declared or name.startswith("$")}
    fields.update((name, value) for name, value in extra.items() if name not in clashing)
    # A private attribute often holds a client or a lock. Such a one goes back to its default.
    private = {name: value for name, value in state.items() if _is_undeclared_private(type(model), name)}
    private.update(model.__pydantic_private__ or {})
    notes = {
        "$unset": [name for name in (*declared, *extra) if name not in model.model_fields_set or name not in fields],
        "$extra": clashing,
        "$private": {name: value for name, value in private.items() if can_store(value)},
    }
    return fields | {key: note for key, note in notes.items() if note}


def build_model(cls: "type[BaseModel]", fields: dict[str, object]) -> object:
    unset, clashing, private = fields.pop("$unset", []), fields.pop("$extra", {}), fields.pop("$private", {})
    if not (isinstance(unset, list) and isinstance(clashing, dict) and isinstance(private, dict)):
        raise TypeError
    state: dict[str, object] = {}
    for name, field in cls.model_fields.items():
        if name in fields:
            state[name] = fields[name]
        elif not field.is_required():
            takes_data = getattr(field, "default_factory_takes_validated_data", False)
            state[name] = untyped(field.default_factory)(state) if takes_data else _default(field)
        elif name not in unset:
            raise Refusal("malformed", f"is missing, and {cls.__name__} has no default for it").under(name)
    extra = None
    if cls.model_config.get("extra") == "allow":
        extra = {name: value for name, value in fields.items() if name not in cls.model_fields} | clashing
    given = {name for name in fields if name in state or extra is not None}.difference(unset).union(clashing)
    state.update((name, value) for name, value in private.items() if _is_undeclared_private(cls, name))

    model = object.__new__(cls)
    object.__setattr__(model, "__dict__", state)
    object.__setattr__(model, "__pydantic_fields_set__", given)
    if not cls.__pydantic_root_model__:
        object.__setattr__(model, "__pydantic_extra__", extra)
    if cls.__pydantic_post_init__ or not cls.__pydantic_root_model__:
        object.__setattr__(model, "__pydantic_private__", _private_state(cls, private))
    return model


def _private_state(cls: "type[BaseModel]", stored: dict[str, object]) -> dict[str, object] | None:
    state = {
        name: stored[name] if name in stored else _default(attribute)
        for name, attribute in cls.__private_attributes__.items()
    }
    defined = {name: value for name, value in state.items() if type(value).__name__ != "PydanticUndefinedType"}
    return defined if state else None


def _default(field: object) -> object:
    factory = getattr(field, "default_factory", None)
    return factory() if factory else deepcopy(getattr(field, "default", None))


def _is_undeclared_private(cls: "type[BaseModel]", name: str) -> bool:
    """Such as `_request_id`, which OpenAI's client sets on its answers."""
    return name[:1] == "_" and name[:2] != "__" and name not in cls.__private_attributes__ and not hasattr(cls, name)
