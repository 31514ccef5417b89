"""What a step has done so far, and what that binds a replay or a retry to."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from pausepoint._limits import JOURNAL_BYTES, JOURNAL_OPERATIONS
from pausepoint._wire import Outcome, Settled, UnknownEffect

_CHANGE_THE_WORLD = ("effect", "spawn", "lease", "release")


@dataclass(frozen=True)
class Journal:
    settled: list[Settled] = field(default_factory=list)
    unknown: list[UnknownEffect] = field(default_factory=list)

    @property
    def has_effects(self) -> bool:
        """If not, a migration drops it."""
        return bool(self.unknown) or any(entry["kind"] in _CHANGE_THE_WORLD for entry in self.settled)


def message_id_in(outcome: Outcome) -> str | None:
    """The id of the message that a receive took, if it took one."""
    message = json.loads(outcome.get("value", "null"))
    return message.get("id") if isinstance(message, dict) else None


def is_required(entry: Settled) -> bool:
    """Whether it changed something outside the journal, so that a replay which skipped it would lose or repeat that."""
    kind = entry["kind"]
    return kind in _CHANGE_THE_WORLD or (kind == "receive" and message_id_in(entry["outcome"]) is not None)


class JournalLog:
    """Follows a journal as it grows, without keeping the outcomes."""

    def __init__(self, journal: Journal) -> None:
        self.has_progressed = False
        """Whether this execution has added something that a retry will keep."""
        self.not_performed: set[str] = set()
        self._entries: list[tuple[str, Literal["call", "required", "other"]]] = []
        self._began_after: dict[str, int] = {}
        """For each effect whose end the function has not seen, how many entries there were when it went to the gate."""
        self._bytes = 0
        for entry in journal.settled:
            self._append(entry)
        # Any of the results so far may have led to an unknown effect.
        self._entries += [(effect["key"], "required") for effect in journal.unknown]

    @property
    def is_full(self) -> bool:
        return len(self._entries) >= JOURNAL_OPERATIONS or self._bytes >= JOURNAL_BYTES

    def effect_began(self, key: str) -> None:
        self._began_after[key] = len(self._entries)

    def seen(self, key: str) -> None:
        self._began_after.pop(key, None)

    def add(self, entry: Settled) -> None:
        self._append(entry)
        # A call is no progress, because a retry may forget it, and would then never run out of attempts.
        self.has_progressed |= entry["kind"] != "call" and "value" in entry["outcome"]

    def calls_to_ask_again(self, escaped: Collection[str]) -> list[str]:
        """The calls that no effect can depend on, which are those after the last one.

        An effect that did nothing, and whose error ended the function, does not count, because the retry forgets it.
        """
        forgotten = self.not_performed.intersection(escaped)
        standing = max(
            (
                self._began_after.get(key, index)
                for index, (key, role) in enumerate(self._entries)
                if role == "required" and key not in forgotten
            ),
            default=0,
        )
        return [key for key, role in self._entries[standing:] if role == "call"]

    def _append(self, entry: Settled) -> None:
        outcome = entry["outcome"]
        self._entries.append(
            (entry["key"], "call" if entry["kind"] == "call" else "required" if is_required(entry) else "other")
        )
        self._bytes += len(outcome.get("value") or outcome["error"])
