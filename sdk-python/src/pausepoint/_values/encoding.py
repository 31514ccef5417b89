"""From values to stored text."""

import math
from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from pausepoint._errors import PausepointError
from pausepoint._limits import NESTING, VALUE_BYTES
from pausepoint._values.format import (
    CLASS,
    LARGEST_EXACT_INTEGER,
    MOST_DIGITS,
    TAG,
    class_marker,
    tagged,
    to_text,
    utf8_length,
)
from pausepoint._values.instances import describe
from pausepoint._values.paths import Refusal, kind_of, too_deep
from pausepoint._values.standard import has_plain_offset

_MOST_BITS = int((MOST_DIGITS - 1) * math.log2(10))
_STORABLE = "JSON's types, dataclasses, Pydantic models, enums, tuples, sets, bytes, dates, Decimals, UUIDs or paths"


def encode(value: object, *, path: str = "value", max_bytes: int = VALUE_BYTES, end: str = "") -> str:
    """The value as stored text, which holds no raw NUL and no lone surrogate. Errors call the value `path`."""
    return _encoded(value, path, max_bytes, end)[1]


def to_json(value: object, *, path: str = "value") -> object:
    """The value as it appears inside a JSON body. Its strings may hold lone surrogates, so write it as ASCII."""
    return _encoded(value, path, VALUE_BYTES)[0]


def can_encode(value: object, max_bytes: int) -> bool:
    try:
        _encoded(value, "value", max_bytes)
    except Exception:
        return False
    return True


def _encoded(value: object, path: str, max_bytes: int, end: str = "") -> tuple[object, str]:
    try:
        data = _Encoder(max_bytes).value(value, 0)
        text = to_text(data) + end
        if utf8_length(text) > max_bytes:
            raise _TooLarge
    except Refusal as refusal:
        raise refusal.error(path) from None
    except RecursionError:
        raise PausepointError("too_deep", f"{path} is nested too deeply for Python's stack") from None
    except _TooLarge:
        raise PausepointError("too_large", f"{path} is larger than the limit of {_size(max_bytes)}") from None
    return data, text


class _TooLarge(Exception):
    pass


class _Encoder:
    __slots__ = ("_ancestors", "_room")

    def __init__(self, max_bytes: int) -> None:
        self._room = max_bytes
        """Each part takes a lower bound of its size, so a small graph that unfolds into a huge tree is refused."""
        self._ancestors: set[int] = set()

    def value(self, value: object, depth: int) -> object:
        """`depth` counts levels as the TypeScript SDK will when it reads the text."""
        self._room -= 1
        if type(value) is str:
            self._room -= len(value)
            return value
        if value is None or value is True or value is False:
            return value
        if type(value) is int:
            if -LARGEST_EXACT_INTEGER <= value <= LARGEST_EXACT_INTEGER:
                return value
            if value.bit_length() > _MOST_BITS:
                raise Refusal("too_large", f"has more than {MOST_DIGITS} digits")
            # `str` refuses an integer of over 4300 digits.
            return self._leaf("bigint", str(Decimal(value)))
        if type(value) is float:
            return encode_float(value)
        if type(value) is bytes:
            if len(value) > self._room:
                raise _TooLarge
            return self._leaf("Uint8Array", b64encode(value).decode())
        if type(value) is datetime and has_plain_offset(value):
            return self._leaf("Date", value.isoformat())

        if self._room < 0:
            raise _TooLarge
        if depth >= NESTING:
            raise too_deep(NESTING)
        identity = id(value)
        if identity in self._ancestors:
            raise Refusal("unsupported_value", "is a circular reference")
        self._ancestors.add(identity)
        try:
            if type(value) is dict:
                is_record = all(type(key) is str for key in value) and (CLASS not in value or not class_marker(value))
                return self._record(value, depth) if is_record else self._map(value, depth)
            if type(value) is list:
                return self._list(value, depth)
            if type(value) is set:
                return tagged("Set", self._list(value, depth))
            described = describe(value, self._can_store)
            return self.value(_as_base(value), depth) if described is None else self._record(described, depth)
        finally:
            self._ancestors.remove(identity)

    def _record(self, fields: dict[str, object], depth: int) -> object:
        data = {}
        try:
            for name, item in fields.items():
                self._room -= len(name) + 3
                data[name] = self.value(item, depth + 1)
        except Refusal as refusal:
            raise refusal.under(name) from None
        return tagged("object", data) if TAG in data else data

    def _list(self, items: Iterable[object], depth: int) -> list[object]:
        data: list[object] = []
        try:
            for item in items:
                data.append(self.value(item, depth + 1))
        except Refusal as refusal:
            raise refusal.under(len(data)) from None
        if self._room < 0:
            raise _TooLarge
        return data

    def _map(self, entries: dict[object, object], depth: int) -> object:
        pairs: list[object] = []
        for key, item in entries.items():
            side = "keys"
            try:
                encoded_key = self.value(key, depth + 1)
                side = "values"
                pairs.append([encoded_key, self.value(item, depth + 1)])
            except Refusal as refusal:
                raise refusal.under((side, len(pairs))) from None
        return tagged("Map", pairs)

    def _leaf(self, tag: str, text: str) -> object:
        self._room -= len(TAG) + len(text)
        if self._room < 0:
            raise _TooLarge
        return tagged(tag, text)

    def _can_store(self, value: object) -> bool:
        room = self._room
        try:
            self.value(value, len(self._ancestors))
        except Refusal:
            return False
        finally:
            self._room = room
        return True


def encode_float(value: float) -> object:
    if math.isnan(value):
        return tagged("number", "NaN")
    if math.isinf(value):
        return tagged("number", "Infinity" if value > 0 else "-Infinity")
    return tagged("number", "-0") if value == 0 and math.copysign(1, value) < 0 else value


def _as_base(value: object) -> object:
    """Libraries hand out subclasses that pass for the real thing, such as the text of a LangChain message."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__int__(value)
    if isinstance(value, float):
        return float.__float__(value)
    raise Refusal("unsupported_value", f"is {kind_of(value)}, which cannot be stored. Use {_STORABLE}")


def _size(count: int) -> str:
    if count % 2**20 == 0:
        return f"{count // 2**20} MiB"
    return f"{count // 1024} KiB" if count % 1024 == 0 else f"{count} bytes"
