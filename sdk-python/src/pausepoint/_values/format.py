"""The parts of the stored text that writing and reading share."""

import json
import re
from collections.abc import Callable
from typing import cast

TAG = "$pausepoint"
"""An object with this key stands for a value that JSON lacks. Older servers refuse a new tag, so Python adds none."""

CLASS = "$class"
PYTHON = "python:"
"""An object whose `CLASS` starts with this stands for a value that only Python has. Others see a plain object."""

LARGEST_EXACT_INTEGER = 2**53 - 1
MOST_DIGITS = 100_000
"""Converting an integer to or from decimal text takes quadratic time."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_write = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":")).encode


def tagged(tag: str, value: object) -> dict[str, object]:
    return {TAG: tag, "value": value}


def class_marker(record: dict[str, object]) -> str | None:
    marker = record.get(CLASS)
    return marker.removeprefix(PYTHON) if isinstance(marker, str) and marker.startswith(PYTHON) else None


def to_text(data: object) -> str:
    """JSON that is valid UTF-8, whatever its strings hold."""
    text = _write(data)
    return text if text.isascii() else _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def utf8_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode())


def untyped(function: object) -> "Callable[..., object]":  # type: ignore[explicit-any]
    """For calling what is known only at run time, such as a user's class."""
    return cast("Callable[..., object]", function)  # type: ignore[explicit-any]
