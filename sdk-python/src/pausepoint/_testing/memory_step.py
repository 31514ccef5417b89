"""What the server would keep of one step: its journal, its effects and its chunks."""

import json
import uuid
from dataclasses import dataclass
from typing import Literal, TypedDict

from pausepoint._wire import Answer, Kind, Outcome, Settled, UnknownEffect


class Verdict(TypedDict, total=False):
    happened: bool
    result: str


class SentItem(TypedDict, total=False):
    """An item as the server reads it. Its type says which other fields it has."""

    type: str
    key: str
    kind: Kind
    label: str
    details: str
    idempotent: bool
    reconcilable: bool
    stopping: bool
    operationId: str
    outcome: Outcome
    maybePerformed: str
    notPerformed: object
    verdict: Verdict
    timeoutMs: int
    childId: str
    agent: str
    input: str
    values: list[str]
    emitted: int
    cause: str
    state: str
    version: int
    unreadMessageIds: list[str]
    result: str
    error: dict[str, str]
    escapedKeys: list[str]
    askAgain: list[str]
    retryInMs: int
    code: str
    message: str
    mismatch: dict[str, str]


@dataclass(eq=False)
class MemoryEffect:
    intent: SentItem
    idempotency_key: str
    status: Literal["in_flight", "unknown", "settled", "forgotten"]
    follows_attempt: bool
    """Whether an earlier attempt had the same idempotency key."""
    successes: int
    truth: SentItem | None = None
    """How its function really ended, even if the worker crashed before it could say so."""

    @property
    def needs_operator(self) -> bool:
        return self.status == "unknown" and not self.intent.get("idempotent") and not self.intent.get("reconcilable")


def stable_id(*parts: object) -> str:
    """It is the same in every trial, so that results which hold one can be compared."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def asked_by(intent: SentItem) -> object:
    return intent["label"], json.loads(intent.get("details", "null"))


class MemoryStep:
    def __init__(self, run_id: str, number: int, ambiguous: list[MemoryEffect]) -> None:
        """`ambiguous` has the run's failed effects that may have happened all the same."""
        self.number = number
        self.journal: dict[str, Settled] = {}
        self.effects: dict[str, MemoryEffect] = {}
        self.failures = 0
        self.keys: dict[str, None] = {}
        """Of every operation that has begun, in any execution."""
        self.details: dict[str, str | None] = {}
        """Of the latest intent under each key, admitted or not."""
        self.waits: dict[str, tuple[Kind, float]] = {}
        """The kind of each wait with a time-out, and when it is due."""
        self.chunks: list[SentItem] = []
        self._run_id = run_id
        self._ambiguous = ambiguous

    def id_for(self, key: str) -> str:
        return stable_id(self._run_id, self.number, key)

    def standing_chunks(self) -> list[SentItem]:
        """The others are retracted, because their operation is not in the journal."""
        return [chunks for chunks in self.chunks if "key" not in chunks or chunks["key"] in self.journal]

    def for_replay(self) -> tuple[list[Settled], list[UnknownEffect], int]:
        """Gives the journal, the unknown effects, and how many chunks came before the first outcome."""
        self.chunks = self.standing_chunks()
        emitted = {chunks.get("key"): chunks["emitted"] for chunks in self.chunks if "emitted" in chunks}
        journal: list[Settled] = [{**entry, "emitted": emitted.get(key, 0)} for key, entry in self.journal.items()]
        unknown: list[UnknownEffect] = [
            {"key": key, "kind": "effect", "idempotencyKey": effect.idempotency_key}
            for key, effect in self.effects.items()
            if effect.status == "unknown"
        ]
        return journal, unknown, emitted.get(None, 0)

    def settle(self, key: str, kind: Kind, outcome: Outcome) -> Answer:
        self.journal[key] = {"key": key, "kind": kind, "outcome": outcome}
        if kind != "call" and "value" in outcome:
            self.failures = 0
        if key in self.effects:
            self.effects[key].status = "settled"
        return {"type": "settled", "outcome": outcome}

    def admit(self, intent: SentItem) -> Answer:
        key = intent["key"]
        earlier = self.effects.get(key)
        # It is still unknown because its `reconcile` could not tell.
        is_unresolved = earlier and earlier.status == "unknown" and not intent.get("idempotent")
        if earlier and is_unresolved and (settled := self.resolve_as_operator(earlier)):
            return settled
        first = None if earlier else self._take_first_attempt(intent)
        previous = earlier or first
        # A repeat is unknown for as long as its first attempt is, and is settled in the same ways.
        must_wait = first is not None and not first.intent.get("idempotent")
        effect = self.effects[key] = MemoryEffect(
            intent,
            idempotency_key=previous.idempotency_key if previous else self.id_for(key),
            status="unknown" if must_wait else "in_flight",
            follows_attempt=previous is not None,
            successes=earlier.successes if earlier else 0,
        )
        if must_wait:
            return {"type": "held"}
        return {"type": "admitted", "operationId": key, "idempotencyKey": effect.idempotency_key}

    def witness(self, end: SentItem) -> MemoryEffect:
        effect = self.effects[end["operationId"]]
        effect.truth = end
        effect.successes += "value" in end["outcome"]
        return effect

    def end(self, end: SentItem) -> Answer:
        effect = self.witness(end)
        # A definite error does not show that an earlier attempt under the same idempotency key did nothing.
        may_have_happened = "maybePerformed" in end or (effect.intent.get("idempotent") and effect.follows_attempt)
        if "error" in end["outcome"] and may_have_happened:
            self._ambiguous.append(effect)
        return self.settle(effect.intent["key"], "effect", end["outcome"])

    def reconciled(self, key: str, verdict: Verdict) -> Answer:
        if verdict.get("happened"):
            return self.settle(key, "effect", {"value": verdict["result"]})
        if "happened" in verdict:
            self.effects[key].status = "forgotten"
        return {"type": "ok"}

    def resolve_as_operator(self, effect: MemoryEffect) -> Answer | None:
        """Says that the effect happened if its function returned, and otherwise that it did not."""
        if effect.truth and "value" in effect.truth["outcome"]:
            return self.settle(effect.intent["key"], "effect", effect.truth["outcome"])
        effect.status = "forgotten"
        return None

    def forget(self, keys: list[str]) -> None:
        """A retry forgets the failures that ended the function, and the calls that it is to make again."""
        for key in keys:
            self.journal.pop(key, None)
            if effect := self.effects.get(key):
                is_safe = effect.intent.get("idempotent") or (effect.truth and effect.truth.get("notPerformed"))
                effect.status, effect.truth = "forgotten" if is_safe else "unknown", None
                # The retry asks for this very effect again, so no other can be its repeat.
                if effect in self._ambiguous:
                    self._ambiguous.remove(effect)

    def worker_lost(self) -> None:
        for effect in self.effects.values():
            if effect.status == "in_flight":
                effect.status = "unknown"

    def _take_first_attempt(self, intent: SentItem) -> MemoryEffect | None:
        first = next((effect for effect in self._ambiguous if asked_by(effect.intent) == asked_by(intent)), None)
        if first:
            self._ambiguous.remove(first)
        return first
