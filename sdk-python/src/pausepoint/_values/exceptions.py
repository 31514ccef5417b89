"""Takes an exception's state, and makes an exception from such a state without running its constructor."""

from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from types import MemberDescriptorType
from typing import cast

from pausepoint._errors import ChildFailedError, ChildKilledError, EffectRejectedError, NotAChildError, PausepointError
from pausepoint._values.ambiguity import message_of
from pausepoint._values.classes import ClassFinder, loaded, name_of
from pausepoint._values.format import untyped

_MESSAGE = "__pausepoint_message__"
_LINEAGE = "__pausepoint_lineage__"
_CHILD_ERRORS = {cls.__name__: cls for cls in (ChildFailedError, ChildKilledError, NotAChildError)}


def lineage_of(error: BaseException) -> list[str]:
    """The names of its class and its bases, nearest first."""
    stored: list[str] | None = vars(error).get(_LINEAGE)
    bases = type(error).__mro__
    return stored or [name_of(cls) for cls in bases if issubclass(cls, Exception) and cls is not Exception]


def attributes_of(error: BaseException) -> dict[str, object]:
    attributes = {}
    for name, slot in _slots(type(error)).items():
        with suppress(AttributeError):
            value = slot.__get__(error)
            # Built-in slots read as None when they are empty, and an OSError whose `filename` is set to None says so.
            # The `obj` of an AttributeError can be anything that the program holds.
            if slot.__objclass__.__module__ != "builtins" or (value is not None and name != "obj"):
                attributes[name] = value
    attributes.update(vars(error))
    return {name: value for name, value in attributes.items() if name == "__notes__" or not name.startswith("__")}


def set_attributes(error: BaseException, attributes: dict[str, object]) -> None:
    """Runs no property or `__setattr__`, so it works for a frozen class too."""
    slots = _slots(type(error))
    for name, value in attributes.items():
        if name not in slots:
            vars(error)[name] = value
        else:
            with suppress(AttributeError, TypeError):
                slots[name].__set__(error, value)


def make_error(
    lineage: list[str],
    name: str,
    message: str,
    *,
    args: list[object],
    attributes: dict[str, object],
    members: list[Exception],
    classes: ClassFinder,
) -> Exception:
    """An instance of the first class of `lineage` that can be made. Its `str` is `message` in any case."""
    for class_name in lineage:
        cls = classes.find(class_name)
        if cls is None or not issubclass(cls, Exception):
            continue
        with suppress(Exception):
            error = _instance(cls, args, attributes, members)
            if class_name == lineage[0] and message_of(error) == message:
                return error
            # Its class is missing, or its `__str__` needs something that could not be stored.
            with suppress(Exception):
                kept = attributes | {_MESSAGE: message, _LINEAGE: lineage}
                return _instance(_stand_in(cast(type, cls), name), args, kept, members)
            return error
    if lineage or name != "Exception":
        return _instance(_stand_in(Exception, name), args, attributes | {_MESSAGE: message, _LINEAGE: lineage}, [])
    return _instance(Exception, args, attributes, [])


def make_foreign_error(name: str, message: str, attributes: dict[str, object]) -> Exception:
    """For an error that the server or another SDK has stored."""
    if name == "EffectRejectedError":
        return EffectRejectedError(message, reason=str(attributes.get("reason", "")))
    if name in _CHILD_ERRORS:
        run_id = attributes.get("runId")
        return _CHILD_ERRORS[name](message, run_id=run_id if isinstance(run_id, str) else None)
    if name == "PausepointError":
        return _instance(PausepointError, [message], {"code": "unknown", "status": None} | attributes, [])
    return _instance(_stand_in(Exception, name), [message], attributes | {_MESSAGE: message}, [])


def _instance(
    cls: type[Exception], args: list[object], attributes: dict[str, object], members: list[Exception]
) -> Exception:
    group = next((base for base in cls.__mro__ if base.__name__ == "BaseExceptionGroup"), None)
    if group is not None:
        title = attributes.get("message", attributes.get("_message", ""))
        error, args = untyped(group.__new__)(cls, title, members), [*args, members]
    else:
        built_in: type = cls
        while built_in.__module__ != "builtins" and built_in.__base__:
            built_in = built_in.__base__
        error = untyped(built_in.__new__)(cls)
    assert isinstance(error, Exception)
    vars(BaseException)["args"].__set__(error, args)
    set_attributes(error, attributes)
    if loaded("urllib.error:HTTPError") in cls.__mro__:
        # It is also a file, and without one it raises KeyError for any attribute that it lacks.
        vars(loaded("urllib.response:addbase"))["__init__"](error, BytesIO())
    return error


@lru_cache(maxsize=256)
def _stand_in(base: type, name: str) -> type[Exception]:
    """A subclass that has the original's name and message."""
    namespace = {"__module__": "pausepoint", "__str__": lambda error: vars(error).get(_MESSAGE, "")}
    return type(name if name.isidentifier() else "Error", (base,), namespace)


def _slots(cls: type) -> dict[str, MemberDescriptorType]:
    """Where `__slots__` and the built-in classes keep attributes, such as an OSError's `errno`."""
    return {
        name: slot
        for base in reversed(cls.__mro__)
        for name, slot in vars(base).items()
        if isinstance(slot, MemberDescriptorType) and not name.startswith("__")
    }
