"""How an error names a place inside a value."""

import json
import re
from collections.abc import Sequence
from types import CoroutineType

from pausepoint._errors import PausepointError

Segment = str | int | tuple[str, int]
"""A key, an index, or a place among the "keys" or "values" of a dict or set."""

_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_SHOWN_KEY_LENGTH = 60
_SHOWN_AT_EACH_END = 6


class Refusal(Exception):
    """Raised inside a walk through a value. It gathers its path on the way out, so that success costs nothing."""

    def __init__(self, code: str, problem: str) -> None:
        self.code = code
        self.problem = problem
        self._segments: list[Segment] = []

    def under(self, segment: Segment) -> "Refusal":
        self._segments.insert(0, segment)
        return self

    def message(self, root: str) -> str:
        return f"{root}{_show_all(self._segments)} {self.problem}"

    def error(self, root: str) -> PausepointError:
        return PausepointError(self.code, self.message(root))


def too_deep(limit: int) -> Refusal:
    return Refusal("too_deep", f"is nested more than {limit} levels deep")


def kind_of(value: object) -> str:
    """Such as "a socket"."""
    if isinstance(value, CoroutineType):
        return "a coroutine (is an `await` missing?)"
    name = "class" if isinstance(value, type) else type(value).__name__
    return f"an {name}" if re.match(r"[AEIOaeio]", name) else f"a {name}"


def _show_all(segments: Sequence[Segment]) -> str:
    parts = [_show(segment) for segment in segments]
    if len(parts) > 2 * _SHOWN_AT_EACH_END:
        parts[_SHOWN_AT_EACH_END:-_SHOWN_AT_EACH_END] = ["…"]
    return "".join(parts)


def _show(segment: Segment) -> str:
    if isinstance(segment, int):
        return f"[{segment}]"
    if isinstance(segment, tuple):
        return f".{segment[0]}()[{segment[1]}]"
    key = segment if len(segment) <= _SHOWN_KEY_LENGTH else f"{segment[:_SHOWN_KEY_LENGTH]}…"
    return f".{key}" if _IDENTIFIER.fullmatch(key) else f"[{json.dumps(key)}]"
