"""Finds by name the classes that the process has defined. Stored text is not trusted, so it imports nothing."""

import sys
from types import ModuleType
from weakref import WeakValueDictionary

_found: "WeakValueDictionary[str, type]" = WeakValueDictionary()


def name_of(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def loaded(name: str) -> type | None:
    """The class that a module holds under this name, if the program has imported that module."""
    module, _, qualified_name = name.partition(":")
    holder: object = sys.modules.get(module)
    for part in qualified_name.split("."):
        # `getattr` would run a module's `__getattr__`, with which many packages import on demand.
        if not issubclass(type(holder), ModuleType | type):
            return None
        holder = object.__getattribute__(holder, "__dict__").get(part)
    return holder if issubclass(type(holder), type) and isinstance(holder, type) else None


class ClassFinder:
    """Serves one decoding, during which it lists the process's classes at most once."""

    _all: dict[str, type] | None = None

    def find(self, name: str) -> type | None:
        cls = loaded(name) or _found.get(name)
        if cls is not None:
            return cls
        if name.partition(":")[0] not in sys.modules and "<locals>" not in name:
            return None
        if self._all is None:
            self._all = _all_classes()
        cls = self._all.get(name)
        # A function defines its classes anew on each call, so those are looked up each time.
        if cls is not None and "<locals>" not in name:
            _found[name] = cls
        return cls


def _all_classes() -> dict[str, type]:
    """Of several classes with one name, this has the last to be defined."""
    classes: dict[str, type] = {}
    seen: set[int] = set()
    waiting: list[type] = [object]
    while waiting:
        cls = waiting.pop()
        if id(cls) in seen:
            continue
        seen.add(id(cls))
        module = type.__getattribute__(cls, "__dict__").get("__module__")
        if isinstance(module, str):
            classes[f"{module}:{type.__getattribute__(cls, '__qualname__')}"] = cls
        waiting.extend(reversed(type.__subclasses__(cls)))
    return classes
