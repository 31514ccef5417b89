"""Makes an operation's key from what it asks. Paused runs hold these keys, so the formula may never change."""

import hashlib
import re
from collections import Counter

from pausepoint._values import fingerprint
from pausepoint._wire import Kind

_LONGEST_NAME_BYTES = 170
"""Leaves room in a key for the hash and the count."""


def hash_of(kind: Kind, name: str, arguments: object) -> str:
    """It may run the agent's code, so the lock must not be held."""
    asked = fingerprint(arguments, path=f"{name}'s arguments")
    return hashlib.sha256(f"{kind}\0{name}\0{asked}".encode(errors="surrogatepass")).hexdigest()[:12]


def name_in(key: str) -> str:
    return re.sub(r" [0-9a-f]{12} #\d+$", "", key)


def next_of_equals(key: str) -> str:
    start, _, count = key.rpartition("#")
    return f"{start}#{int(count) + 1}"


class Keys:
    """Only equal operations are told apart by their order."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, name: str, hashed: str) -> str:
        self._counts[hashed] += 1
        shown = name.encode(errors="replace")[:_LONGEST_NAME_BYTES].decode(errors="ignore")
        return f"{shown} {hashed} #{self._counts[hashed]}"
