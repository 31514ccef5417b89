"""Finds by name the classes that the process has defined. Stored text is not trusted, so it imports nothing."""

import logging
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import PurePath
from types import ModuleType
from weakref import WeakValueDictionary

_log = logging.getLogger("pausepoint")

_SCRIPT = "@main"
"""Follows the importable name of a module that was run as a script. If a process has imported its own script too, it
has each class twice, and this tells the two apart."""
_LONGEST_NAME_LOGGED = 200

_found: "WeakValueDictionary[str, type]" = WeakValueDictionary()


def name_of(cls: type) -> str:
    """Paused runs hold these names."""
    module = _public(cls.__module__)
    if module == "__main__" and (script := _script_name()):
        module = script + _SCRIPT
    return f"{module}:{cls.__qualname__}"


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

    def __init__(self, expected: Callable[[], Iterable[type]] = tuple) -> None:
        """`expected` gives the classes that an annotation names. It is called only if a class is not where it was."""
        self._expected = expected
        self._answers: dict[str, type | None] = {}

    def find(self, name: str) -> type | None:
        if name not in self._answers:
            # A generic model such as `Page[Order]` has a class of its own only once the program has written that.
            names = dict.fromkeys((name, name.partition("[")[0]))
            found = (way(each) for way in (self._in_its_module, self._moved) for each in names)
            self._answers[name] = next((cls for cls in found if cls is not None), None)
            if self._answers[name] is None:
                _log_missing(name[:_LONGEST_NAME_LOGGED])
        return self._answers[name]

    def _in_its_module(self, name: str) -> type | None:
        stored, _, qualified_name = name.partition(":")
        module = stored.removesuffix(_SCRIPT)
        if module == stored and (cls := loaded(name)) is not None:
            return cls
        modules = [module]
        if module == _script_name():
            modules.insert(1 if module == stored else 0, "__main__")
        found = (self._defined_as(f"{each}:{qualified_name}") for each in modules)
        return next((cls for cls in found if cls is not None), None)

    def _moved(self, name: str) -> type | None:
        own_name = name.partition(":")[2].rpartition(".")[2]
        namesakes = [cls for cls in self._expected() if cls.__name__ == own_name]
        return namesakes[0] if len(namesakes) == 1 else None

    def _defined_as(self, name: str) -> type | None:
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


def _public(module: str) -> str:
    """The SDK's private modules are no part of a stored name, so that they can be moved."""
    return "pausepoint" if module.startswith("pausepoint._") else module


def _script_name() -> str | None:
    """The name under which another program would import this one's `__main__`."""
    script = getattr(sys.modules.get("__main__"), "__dict__", {})
    if spec := script.get("__spec__"):
        return str(spec.name)
    return PurePath(script["__file__"]).stem if script.get("__file__") else None


@lru_cache(maxsize=256)
def _log_missing(name: str) -> None:
    """The cache keeps it from repeating itself."""
    _log.warning(
        "The stored class %r is not defined in this process. Its instances are read as plain data, or as a base class "
        "if they are exceptions. Import its module first. If the class has moved, import it in its old module too",
        name,
    )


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
            classes[f"{_public(module)}:{type.__getattribute__(cls, '__qualname__')}"] = cls
        waiting.extend(reversed(type.__subclasses__(cls)))
    return classes
