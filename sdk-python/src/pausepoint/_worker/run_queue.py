"""The items of one run and epoch that have no answer yet, in order. Every method expects the lock to be held."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from pausepoint._execution.env import OnAnswer
from pausepoint._limits import CHUNKS_PER_ITEM, ITEMS_PER_RUN
from pausepoint._time import ms_since, now
from pausepoint._wire import Answer, Item, Note
from pausepoint._worker.transport import json_bytes

LARGE_BYTES = 256 * 1024
"""A larger item gets a request of its own. It is also the most that one run's smaller items add to a request."""

_DELAY_SECONDS = {"effect_ended": 0.002, "call_started": 0.025, "progress": 0.025, "chunks": 0.035}
"""How long an item of each type may wait to share a request. Other types are due at once."""

_AHEAD_ITEMS = 16
_AHEAD_BYTES = 64 * 1024
"""A run may get this far ahead of its commits. That bounds the work which a crash loses."""


@dataclass(slots=True)
class _Queued:
    item: Item
    text: bytes | None
    """None for an item that may change until it is sent."""
    size: int
    queued_at: float
    listeners: list[OnAnswer]

    def render(self) -> bytes:
        if self.item["type"] == "stopped":
            # The server works out when the signal came from this figure, so it must include the time in this queue.
            since = cast(int, self.item["sinceSignalMs"]) + ms_since(self.queued_at)
            return json_bytes({**self.item, "sinceSignalMs": since})
        return self.text or json_bytes(self.item)

    def answer(self, answer: Answer) -> None:
        for listener in self.listeners:
            listener(answer)


class RunQueue:
    def __init__(
        self, run_id: str, epoch: int, on_change: Callable[["RunQueue"], None], note: Callable[[Note], None]
    ) -> None:
        self.run_id = run_id
        self.epoch = epoch
        self.is_in_flight = False
        self.is_urgent = False
        self.must_go_alone = False
        """Set when a request that it shared was refused, until an answer shows that it was not the cause."""
        self.failures = 0
        self.not_before = 0.0
        self.size = 0
        self._note = note
        self._on_change = on_change
        self._items: list[_Queued] = []
        self._due_at = math.inf
        self._first_seq = 1
        self._sent = 0
        """How many of the first items have been sent. They are sent again unchanged until they are answered."""
        self._sent_at = 0.0
        self._revoked: str | None = None
        self._is_closed = False

    def __len__(self) -> int:
        return len(self._items)

    @property
    def due_at(self) -> float:
        return max(self.not_before, self._due_at)

    @property
    def can_send_ahead(self) -> bool:
        return not self.failures and not self._revoked and len(self) < _AHEAD_ITEMS and self.size < _AHEAD_BYTES

    def send(self, item: Item, on_answer: OnAnswer) -> None:
        kind = cast(str, item["type"])
        if self._revoked and (self._is_closed or kind != "effect_ended"):
            on_answer({"type": "revoked", "reason": self._revoked})
            return
        text = json_bytes(item)
        if kind == "stopped":
            self._drop_last_chunks()
        if self._merge(item, len(text), on_answer):
            return
        # The first item of an epoch is never delayed, because it tells the server that the resume worked.
        is_first = self._first_seq == 1 and not self._items
        delay = 0 if is_first or (self.is_urgent and kind != "chunks") else _DELAY_SECONDS.get(kind, 0)
        queued = _Queued(item, text, len(text), now(), [on_answer])
        self._items.append(queued)
        self.size += queued.size
        if queued.queued_at + delay < self._due_at:
            self._due_at = queued.queued_at + delay
            self._on_change(self)

    def hurry(self) -> None:
        if not self.is_urgent:
            self.is_urgent = True
            self._on_change(self)

    def note(self, note: Note) -> None:
        self._note(note)

    def take(self) -> bytes:
        """The next items, as the JSON of one run in a batch."""
        if not self._sent:
            size = 0
            for queued in self._items[:ITEMS_PER_RUN]:
                size += queued.size
                if self._sent and size > LARGE_BYTES:
                    break
                self._sent += 1
        self.is_in_flight = True
        self._sent_at = now()
        self._due_at = math.inf if self._sent == len(self._items) else 0
        head = f'{{"runId":"{self.run_id}","epoch":{self.epoch},"firstSeq":{self._first_seq},"items":['.encode()
        return head + b",".join(queued.render() for queued in self._items[: self._sent]) + b"]}"

    def accept(self, answers: list[Answer], queued_ms: float) -> str | None:
        """Takes the answers to what `take` gave. Gives the server's reason if some must be sent again."""
        answers = answers[: self._sent]
        retry = next((answer for answer in answers if answer["type"] == "retry"), None)
        stored = answers[: answers.index(retry)] if retry else answers
        answered = list(zip(self._remove(0, len(stored)), stored, strict=True))
        self._first_seq += len(stored)
        self._sent -= len(stored)
        is_refused = False
        for queued, answer in answered:
            if "validForMs" in answer:
                # The age is counted from the earliest moment at which the server can have given the admission.
                answer["expiresAt"] = self._sent_at + (queued_ms + answer["validForMs"]) / 1000
            if is_refused and answer["type"] == "refused" and queued.item["type"] == "effect_ended":
                # It was refused only because an earlier item was. Sent again, it is kept as a late result.
                self._items.insert(self._sent, queued)
                self.size += queued.size
                self._due_at = 0
                continue
            is_refused |= answer["type"] == "refused"
            if answer["type"] in ("revoked", "refused"):
                self._revoked = answer.get("reason", "lost")
            queued.answer(answer)
        if self._revoked:
            self.revoke(self._revoked)
        if not self._sent:
            return None
        return retry["message"] if retry else "the server left some items unanswered"

    def back_off(self, until: float) -> None:
        self.not_before = until
        self._due_at = 0

    def revoke(self, reason: str) -> None:
        """Drops the items that have not been sent, except the ends of effects, which the server still needs."""
        self._revoked = reason
        unsent = self._remove(self._sent, len(self._items))
        ends = [queued for queued in unsent if queued.item["type"] == "effect_ended"]
        self._items += ends
        self.size += sum(queued.size for queued in ends)
        if not self._items:
            self._due_at = math.inf
        for queued in unsent:
            if queued.item["type"] != "effect_ended":
                queued.answer({"type": "revoked", "reason": reason})

    def close(self) -> None:
        """The worker has gone, so nothing more can be sent."""
        self._is_closed = True
        self._revoked = self._revoked or "lost"
        self._sent = 0
        for queued in self._remove(0, len(self._items)):
            queued.answer({"type": "revoked", "reason": self._revoked})

    def _merge(self, item: Item, size: int, on_answer: OnAnswer) -> bool:
        """Lets progress replace the unsent progress before it, and chunks join the unsent chunks of their source."""
        last = self._items[-1] if len(self._items) > self._sent else None
        if last is None or last.item["type"] != item["type"]:
            return False
        if item["type"] == "progress":
            last.item, added = item, size - last.size
        elif item["type"] == "chunks" and _has_room_for(last, item, size):
            values = cast(list[str], last.item["values"])
            values += cast(list[str], item["values"])
            last.item, added = {**item, "values": values}, size
        else:
            return False
        last.text = None
        last.size += added
        self.size += added
        last.listeners.append(on_answer)
        return True

    def _drop_last_chunks(self) -> None:
        """No stored outcome follows these. So either they would be retracted, or the replay will emit them again."""
        kept = len(self._items)
        while kept > self._sent and self._items[kept - 1].item["type"] == "chunks":
            kept -= 1
        for queued in self._remove(kept, len(self._items)):
            queued.answer({"type": "ok"})

    def _remove(self, start: int, end: int) -> list[_Queued]:
        removed = self._items[start:end]
        del self._items[start:end]
        self.size -= sum(queued.size for queued in removed)
        return removed


def _has_room_for(last: _Queued, chunks: Item, size: int) -> bool:
    is_same_source = last.item.get("key") == chunks.get("key") and ("emitted" in last.item) == ("emitted" in chunks)
    is_next = "emitted" not in chunks or chunks["emitted"] == cast(int, last.item.get("emitted", 0)) + 1
    is_small = len(cast(list[str], last.item["values"])) < CHUNKS_PER_ITEM and last.size + size < _AHEAD_BYTES
    return is_same_source and is_next and is_small
