"""What the server sends a worker, as far as this SDK reads it. docs/protocol.md explains it."""

from typing import Literal, TypedDict

Item = dict[str, object]
Note = dict[str, object]
Kind = Literal["call", "effect", "sleep", "receive", "spawn", "join", "lease", "release"]


class Outcome(TypedDict, total=False):
    """Has one of the two, encoded."""

    value: str
    error: str


class _Named(TypedDict):
    key: str
    kind: Kind


class Settled(_Named, total=False):
    outcome: Outcome
    emitted: int


class UnknownEffect(_Named):
    idempotencyKey: str


class Start(TypedDict, total=False):
    """Has an input, or else a state and its version."""

    input: str
    state: str
    version: int


class Stream(TypedDict):
    emitted: int
    bytes: int


_From = TypedDict("_From", {"from": Start})


class Assignment(_From, total=False):
    runId: str
    epoch: int
    agent: str
    isDrill: bool
    parentRunId: str
    step: int
    failures: int
    journal: list[Settled]
    unknownEffects: list[UnknownEffect]
    leases: list[object]
    stream: Stream


class Answer(TypedDict, total=False):
    """Its type says which other fields it has."""

    type: Literal["ok", "settled", "admitted", "held", "pending", "revoked", "retry", "refused"]
    outcome: Outcome
    operationId: str
    idempotencyKey: str
    validForMs: float
    remainingMs: float
    reason: str
    message: str
    expiresAt: float
    """The worker adds this to an admission, on the clock `now`."""


class RunAnswer(TypedDict):
    runId: str
    epoch: int
    answers: list[Answer]
    pause: bool


class BatchAnswer(TypedDict, total=False):
    runs: list[RunAnswer]
    queuedMs: float


class StreamMessage(TypedDict, total=False):
    """Its type says which other fields it has."""

    type: str
    runId: str
    epoch: int
    assignment: Assignment
    reason: str
    checkIds: list[str]


class RestoreCheck(TypedDict):
    agent: str
    state: str
    version: int


def present(**fields: object) -> dict[str, object]:
    """The server takes an absent field, and not null, for one that has no value."""
    return {name: value for name, value in fields.items() if value is not None}
