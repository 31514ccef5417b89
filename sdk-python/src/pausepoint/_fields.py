"""Reads the fields of the server's answers, and checks their types."""

from collections.abc import Mapping
from typing import TypeVar

from pausepoint._errors import PausepointError

_Value = TypeVar("_Value")


class Fields:
    def __init__(self, json: object, name: str = "body") -> None:
        if not isinstance(json, dict):
            raise _unexpected(name)
        self.raw: Mapping[str, object] = json

    def need(self, name: str, kind: type[_Value]) -> _Value:
        value = self.raw.get(name)
        if not isinstance(value, kind):
            raise _unexpected(name)
        return value

    def get(self, name: str, kind: type[_Value]) -> _Value | None:
        return None if self.raw.get(name) is None else self.need(name, kind)

    def part(self, name: str) -> "Fields":
        return Fields(self.raw.get(name), name)

    def parts(self, name: str) -> list["Fields"]:
        return [Fields(item, name) for item in self.need(name, list)]


def _unexpected(name: str) -> PausepointError:
    return PausepointError("bad_answer", f"The answer's {name} is not as a Pausepoint server gives it. Check the URL.")
