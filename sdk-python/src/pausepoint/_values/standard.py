"""The standard library's values that the shared encoding has no tag for, each as its name and a simpler value."""

import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import partial
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from typing import cast
from uuid import UUID
from zoneinfo import ZoneInfo

from pausepoint._values.format import untyped

_ZONE_KEY = re.compile(r"[\w+-]+(/[\w+-]+){0,3}", re.ASCII)
_FRACTION = re.compile(r"(?<=\d\d:\d\d:\d\d)\.(\d+)")


@dataclass(frozen=True)
class _Kind:
    cls: type
    stored_as: type
    build: Callable[[object], object]


def _iso(text: object) -> str:
    """In the only form that Python 3.10 reads: no Z, and six digits in a fraction."""
    return _FRACTION.sub(lambda found: f".{found[1][:6]:0<6}", re.sub("[Zz]$", "+00:00", str(text)))


def parse_datetime(text: object) -> datetime:
    return datetime.fromisoformat(_iso(text))


_KINDS = {
    "tuple": _Kind(tuple, list, untyped(tuple)),
    "frozenset": _Kind(frozenset, list, untyped(frozenset)),
    "deque": _Kind(deque, list, untyped(deque)),
    "OrderedDict": _Kind(OrderedDict, dict, untyped(OrderedDict)),
    "Counter": _Kind(Counter, dict, untyped(Counter)),
    "defaultdict": _Kind(defaultdict, dict, untyped(partial(defaultdict, None))),
    "SimpleNamespace": _Kind(SimpleNamespace, dict, lambda fields: SimpleNamespace(**cast(dict[str, object], fields))),
    "bytearray": _Kind(bytearray, bytes, untyped(bytearray)),
    "datetime": _Kind(datetime, str, parse_datetime),
    "date": _Kind(date, str, untyped(date.fromisoformat)),
    "time": _Kind(time, str, lambda text: time.fromisoformat(_iso(text))),
    "Path": _Kind(type(Path()), str, untyped(Path)),
    **{
        cls.__name__: _Kind(cls, str, untyped(cls))
        for cls in (Decimal, UUID, PurePosixPath, PureWindowsPath, IPv4Address, IPv6Address, IPv4Network, IPv6Network)
    },
}
_NAMES = {kind.cls: name for name, kind in _KINDS.items()}
_FACTORIES = {cls.__name__: cls for cls in (list, set, dict, int, float, bool, str, deque, Counter, Decimal)}
"""A defaultdict keeps only these, because stored text must not choose a function to be called."""


def is_standard(name: str) -> bool:
    return name in _KINDS or name == "timedelta"


def parser_of(cls: type) -> Callable[[object], object] | None:
    """The function that makes this class from text, if it is stored as text."""
    kind = _KINDS.get("Path" if cls is Path else _NAMES.get(cls, ""))
    return kind.build if kind and kind.stored_as is str else None


def has_plain_offset(moment: datetime) -> bool:
    """Whether the shared `Date` tag holds all of it."""
    offset = moment.utcoffset()
    return offset is not None and not offset % timedelta(minutes=1) and not isinstance(moment.tzinfo, ZoneInfo)


def describe_standard(value: object) -> tuple[str, dict[str, object]] | None:
    if type(value) is timedelta:
        return "timedelta", {"days": value.days, "seconds": value.seconds, "microseconds": value.microseconds}
    name = _NAMES.get(type(value))
    if name is None:
        return None
    if not isinstance(value, datetime | time):
        fields = {"value": untyped(_KINDS[name].stored_as)(vars(value) if name == "SimpleNamespace" else value)}
        if isinstance(value, deque) and value.maxlen is not None:
            fields["maxlen"] = value.maxlen
        if isinstance(value, defaultdict) and value.default_factory in _FACTORIES.values():
            fields["factory"] = cast(type, value.default_factory).__name__
        return name, fields
    fields = {"value": value.isoformat()}
    if isinstance(value.tzinfo, ZoneInfo) and value.tzinfo.key:
        fields["zone"] = value.tzinfo.key
    if value.fold:
        fields["fold"] = 1
    return name, fields


def build_standard(name: str, fields: dict[str, object]) -> object:
    if name == "timedelta":
        return untyped(timedelta)(fields["days"], fields["seconds"], fields["microseconds"])
    kind = _KINDS[name]
    if not isinstance(fields["value"], kind.stored_as):
        raise TypeError
    value = kind.build(fields["value"])
    if isinstance(value, deque):
        return untyped(deque)(value, fields.get("maxlen"))
    if isinstance(value, defaultdict):
        value.default_factory = _FACTORIES.get(str(fields.get("factory")))
    if isinstance(value, datetime | time):
        return _in_zone(value.replace(fold=1 if fields.get("fold") else 0), fields.get("zone"))
    return value


def _in_zone(value: datetime | time, key: object) -> datetime | time:
    """A machine that lacks the zone keeps the offset, so the instant is right in any case."""
    if not isinstance(key, str) or not _ZONE_KEY.fullmatch(key):
        return value
    try:
        zone = ZoneInfo(key)
    except (LookupError, OSError, ValueError):
        return value
    local = value.replace(tzinfo=zone)
    if isinstance(value, datetime) and isinstance(value.tzinfo, timezone) and local.utcoffset() != value.utcoffset():
        # The zone's rules have changed since the value was stored.
        return value.astimezone(zone)
    return local
