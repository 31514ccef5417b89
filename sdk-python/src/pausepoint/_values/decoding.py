"""From stored text to values."""

import json
import re
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import NoReturn

from pausepoint._errors import PausepointError
from pausepoint._limits import NESTING
from pausepoint._values.annotations import classes_in
from pausepoint._values.classes import ClassFinder
from pausepoint._values.format import CLASS, MOST_DIGITS, TAG, class_marker
from pausepoint._values.instances import build
from pausepoint._values.paths import Refusal, Segment, too_deep
from pausepoint._values.standard import parse_datetime

_ENVELOPE_LEVELS = 2
"""Stored text may wrap a value that is itself at the limit, as `{ id, body }` does a message."""

_SPECIAL_NUMBERS = ("NaN", "Infinity", "-Infinity", "-0")
_INTEGER = re.compile(r"-?[0-9]+")
_ISO_TIME = re.compile(r"(\d{4}|[+-]\d{6})-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)
_BYTES_TAGS = ("Uint8Array", "Buffer", "ArrayBuffer")
_TAGS = ("undefined", "number", "bigint", "Date", "Map", "Set", "object", *_BYTES_TAGS)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


_parse = json.JSONDecoder(parse_constant=_refuse_constant).decode


def decode(text: str, *, path: str = "value", annotation: Callable[[], object] | None = None) -> object:
    """The value that stored text stands for. Each call gives a new copy.

    A class that has moved to another module is looked for in what `annotation` gives.
    """
    limit = NESTING + _ENVELOPE_LEVELS
    try:
        data: object = _parse(text)
    except ValueError:
        raise PausepointError("malformed", f"{path} is not valid JSON") from None
    except RecursionError:
        raise too_deep(limit).error(path) from None
    # Every key that means something starts with "$", which JSON can also write as an escape.
    is_plain = "$" not in text and "\\u0024" not in text and text.count("[") + text.count("{") <= limit
    return data if is_plain else _revived(data, path, limit, annotation)


def from_json(data: object, *, path: str = "value") -> object:
    """The value that part of a parsed JSON body stands for. It leaves `data` as it is."""
    return _revived(data, path, NESTING)


def _revived(data: object, path: str, limit: int, annotation: Callable[[], object] | None = None) -> object:
    classes = ClassFinder(lambda: classes_in(annotation()) if annotation else ())
    try:
        return _Decoder(limit, classes).value(data, 0)
    except Refusal as refusal:
        raise refusal.error(path) from None
    except RecursionError:
        raise too_deep(limit).error(path) from None


class _Decoder:
    def __init__(self, limit: int, classes: ClassFinder) -> None:
        self._limit = limit
        self._classes = classes

    def value(self, data: object, depth: int, segment: Segment | None = None) -> object:
        try:
            if isinstance(data, dict):
                return self._tagged(data, depth) if TAG in data else self._record(data, depth)
            if isinstance(data, list):
                self._check(depth)
                return [self.value(item, depth + 1, index) for index, item in enumerate(data)]
        except Refusal as refusal:
            raise (refusal if segment is None else refusal.under(segment)) from None
        return data

    def _check(self, depth: int) -> None:
        if depth >= self._limit:
            raise too_deep(self._limit)

    def _record(self, data: dict[str, object], depth: int) -> object:
        self._check(depth)
        fields = {name: self.value(item, depth + 1, name) for name, item in data.items()}
        marker = class_marker(fields)
        if not marker:
            return fields
        del fields[CLASS]
        return build(marker, fields, self._classes)

    def _tagged(self, data: dict[str, object], depth: int) -> object:
        tag, value = data[TAG], data.get("value")
        if not isinstance(tag, str) or data.keys() - {TAG, "value"}:
            raise Refusal("malformed", f'has the key "{TAG}", so it must hold a tag and "value" and nothing else')
        if tag not in _TAGS:
            raise Refusal("malformed", f"has the unknown tag {json.dumps(tag[:60])}")
        if value is None and tag in ("undefined", "Date"):
            return None
        if isinstance(value, str):
            with suppress(ValueError):
                return _leaf(tag, value)
        if tag == "object" and isinstance(value, dict):
            return self._record(value, depth)
        if tag == "Set" and isinstance(value, list):
            self._check(depth)
            return _as_set([self.value(item, depth + 1, ("values", index)) for index, item in enumerate(value)])
        if tag == "Map" and isinstance(value, list) and all(type(pair) is list and len(pair) == 2 for pair in value):
            self._check(depth)
            return _as_dict(
                [
                    (self.value(key, depth + 1, ("keys", index)), self.value(item, depth + 1, ("values", index)))
                    for index, (key, item) in enumerate(value)
                ]
            )
        raise Refusal("malformed", f"is not a well-formed {tag}")


def _leaf(tag: str, text: str) -> object:
    if tag == "number" and text in _SPECIAL_NUMBERS:
        return float(text)
    if tag == "bigint" and _INTEGER.fullmatch(text):
        if len(text.lstrip("-")) > MOST_DIGITS:
            raise Refusal("too_large", f"has more than {MOST_DIGITS} digits")
        return int(Decimal(text))
    if tag == "Date" and _ISO_TIME.fullmatch(text):
        # Python has only the years 1 to 9999.
        return text if text.startswith(("+", "-", "0000")) else parse_datetime(text)
    if tag in _BYTES_TAGS:
        return b64decode(text, validate=True)
    raise ValueError


def _as_set(items: list[object]) -> object:
    """JavaScript's Set can hold objects, and both `1` and `true`. Such a one stays a list, so that nothing is lost."""
    with suppress(TypeError):
        if len(members := set(items)) == len(items):
            return members
    return items


def _as_dict(pairs: list[tuple[object, object]]) -> object:
    """As with a Set, a Map whose keys Python cannot hash or tell apart stays a list of pairs."""
    with suppress(TypeError):
        if len(entries := dict(pairs)) == len(pairs):
            return entries
    return pairs
