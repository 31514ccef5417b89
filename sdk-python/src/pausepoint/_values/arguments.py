"""An operation's arguments, as the text that identifies it and as the details that an operator reads.

Paused runs hold hashes of `fingerprint`, and idempotency keys are derived from them, so what `_plain` gives for a value
that it accepts may never change. That is why it does not build on `encode`. It leaves out the names of modules, so
that moving a class does not change what an operation asks.
"""

import dataclasses
import json
import re
from array import array
from base64 import b64encode
from collections import deque
from collections.abc import ItemsView, Iterable, KeysView, ValuesView
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from hashlib import sha256
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from pathlib import PurePath
from types import MappingProxyType, SimpleNamespace
from uuid import UUID

from pausepoint._limits import DETAILS_BYTES, NESTING
from pausepoint._values.classes import name_of
from pausepoint._values.encoding import encode_float
from pausepoint._values.format import CLASS, LARGEST_EXACT_INTEGER, TAG, class_marker, tagged, to_text, utf8_length
from pausepoint._values.instances import tuple_fields
from pausepoint._values.models import is_model, is_url_class
from pausepoint._values.paths import Refusal, Segment, kind_of

_EXCERPT_LENGTHS = (2000, 200, 20)
_LONGEST_BYTES_SHOWN = 1024
_SHOWN_AS_TEXT = (Decimal, Fraction, complex, UUID, timedelta, IPv4Address, IPv6Address, IPv4Network, IPv6Network)
_SECRET_CLASSES = {f"pydantic.types:{name}" for name in ("SecretStr", "SecretBytes", "Secret")}
_ABSENT_CLASSES = {f"{client}:{name}" for client in ("openai", "anthropic") for name in ("NotGiven", "Omit")}

_canonical = json.JSONEncoder(sort_keys=True, check_circular=False, separators=(",", ":")).encode


def fingerprint(arguments: object, *, path: str = "arguments") -> str:
    """ASCII text that is equal for equal arguments, in any process.

    It raises TypeError for a value whose content cannot be seen, because two different ones would be taken for equal.
    """
    try:
        return _canonical(_plain(arguments, []))
    except RecursionError:
        problem = f"{path} is nested too deeply"
    except Refusal as refusal:
        problem = refusal.message(path)
    advice = "Pick the arguments that matter with the option `identity`"
    raise TypeError(f"{problem}, which cannot identify an operation. {advice}")


def details_of(arguments: object) -> str:
    """Encoded text for the operator. Long fields are cut one by one, so that `secrets` can still find them by name."""
    try:
        whole = _plain(arguments, [])
        if _fits(text := to_text(whole), DETAILS_BYTES):
            return text
        # The digest tells apart two calls that differ only in what was cut. Without it the server would take the
        # second for a repeat of the first.
        digest = _digest(_canonical(whole).encode())
    except Exception:
        return to_text("(cannot be shown)")
    fields = whole if isinstance(whole, dict) and TAG not in whole else {"input": whole}
    for length in _EXCERPT_LENGTHS:
        text = to_text({name: _excerpt(field, length) for name, field in fields.items()} | {"$digest": digest})
        if _fits(text, DETAILS_BYTES):
            return text
    return to_text(f"(too large to show: {digest})")


def _fits(text: str, max_bytes: int) -> bool:
    return len(text) <= max_bytes and utf8_length(text) <= max_bytes


def _excerpt(data: object, length: int) -> object:
    if isinstance(data, str):
        return data if len(data) <= length else f"{data[:length]}…"
    if _fits(to_text(data), length):
        return data
    if isinstance(data, dict) and TAG not in data:
        return {name: _excerpt(field, length) for name, field in data.items()}
    return "(too large to show)"


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:20]


def _plain(value: object, ancestors: list[int], segment: Segment | None = None) -> object:
    """The value in the shared encoding, with whatever has no order sorted. It decodes without any of our classes."""
    if value is None or type(value) in (str, bool):
        return value
    if (leaf := _leaf(value)) is not None:
        return leaf
    try:
        if id(value) in ancestors:
            raise _unreadable("a circular reference")
        if len(ancestors) >= NESTING:
            raise _unreadable("nested too deeply")
        return _container(value, [*ancestors, id(value)])
    except Refusal as refusal:
        raise (refusal if segment is None else refusal.under(segment)) from None


def _leaf(value: object) -> object:
    if type(value) in (dict, list, tuple):
        return None
    if isinstance(value, Flag):
        return _leaf(value.value)
    if isinstance(value, Enum):
        return value.value if type(value.value) is str else value.name
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value) if abs(value) <= LARGEST_EXACT_INTEGER else tagged("bigint", str(Decimal(value)))
    if isinstance(value, float):
        return encode_float(float(value))
    if isinstance(value, bytes | bytearray | memoryview):
        content = bytes(value)
        if len(content) > _LONGEST_BYTES_SHOWN:
            return f"({len(content)} bytes, sha256 {_digest(content)})"
        return tagged("Uint8Array", b64encode(content).decode())
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, PurePath):
        return value.as_posix()
    if isinstance(value, _SHOWN_AS_TEXT) or is_url_class(type(value)):
        return str(value)
    if isinstance(value, range):
        return f"range({value.start}, {value.stop}, {value.step})"
    if isinstance(value, type):
        return f"(class {value.__name__})"
    if name_of(type(value)) in _SECRET_CLASSES:
        # A credential says who asks and not what is asked, and it may be replaced while a run is paused.
        return "(secret)"
    if f"{type(value).__module__.partition('.')[0]}:{type(value).__name__}" in _ABSENT_CLASSES:
        return "(not given)"
    return None


def _container(value: object, ancestors: list[int]) -> object:
    fields = _fields_of(value)
    if fields is None:
        if isinstance(value, set | frozenset | KeysView | ItemsView):
            return tagged("Set", _sorted(_plain(item, ancestors) for item in value))
        if isinstance(value, list | tuple | deque | array | ValuesView):
            return [_plain(item, ancestors, index) for index, item in enumerate(value)]
        raise _unreadable(kind_of(value))
    if not isinstance(value, dict | MappingProxyType):
        # Only its class can tell `Buy(shares=5)` from `Sell(shares=5)`. A generic model's parameters are left out.
        fields = {CLASS: type(value).__name__.partition("[")[0], **fields}
    named = {name: item for name, item in fields.items() if type(name) is str}
    if len(named) == len(fields) and not class_marker(named):
        record = {name: _plain(item, ancestors, name) for name, item in named.items()}
        return tagged("object", record) if TAG in record else record
    pairs = (
        [_plain(key, ancestors, ("keys", index)), _plain(item, ancestors, ("values", index))]
        for index, (key, item) in enumerate(fields.items())
    )
    return tagged("Map", _sorted(pairs))


def _fields_of(value: object) -> dict[object, object] | None:
    if isinstance(value, dict | MappingProxyType):
        return dict(value)
    if isinstance(value, tuple) and (names := tuple_fields(type(value))) is not None:
        return dict(zip(names, value, strict=True))
    if isinstance(value, BaseException):
        return {"message": str(value)}
    if isinstance(value, SimpleNamespace):
        return dict(vars(value).items())
    if isinstance(value, re.Pattern):
        return {"pattern": value.pattern, "flags": int(value.flags)}
    if is_model(value):
        # Libraries add optional fields to their models, and an upgrade should not change what an operation asks.
        state = {name: item for name, item in vars(value).items() if name in type(value).model_fields}
        state.update(value.__pydantic_extra__ or {})
        return {name: item for name, item in state.items() if item is not None or name in value.model_fields_set}
    declared = (
        dataclasses.fields(value) if dataclasses.is_dataclass(value) else getattr(type(value), "__attrs_attrs__", None)
    )
    if declared is None:
        return None
    return {field.name: getattr(value, field.name) for field in declared if hasattr(value, field.name)}


def _sorted(items: Iterable[object]) -> list[object]:
    return sorted(items, key=_canonical)


def _unreadable(what: str) -> Refusal:
    return Refusal("unsupported_value", f"is {what}")
