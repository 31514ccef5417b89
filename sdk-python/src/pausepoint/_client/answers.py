"""What the client gives back. Each answer has the fields that matter most, and the server's whole JSON as `raw`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, cast

from pausepoint._errors import PausepointError, describe_error
from pausepoint._fields import Fields
from pausepoint._values import from_json

RunStatus = Literal["queued", "running", "pausing", "paused", "resuming", "blocked", "completed", "failed", "killed"]
HoldState = Literal["pausing", "paused", "in_doubt", "blocked", "released"]


@dataclass(frozen=True)
class Doubt:
    """A reason to think that a stopped run may have acted since, or may still be acting."""

    kind: str
    run_id: str
    """The run that it comes from, which may be a descendant."""
    message: str


@dataclass(frozen=True)
class RunSummary:
    id: str
    agent: str
    status: RunStatus
    """The server's word. A stop in doubt is `paused` too, so use `is_paused` to know that the run has stopped."""
    doubts: tuple[Doubt, ...]
    labels: Mapping[str, str]
    is_attached: bool
    """A pause stops only its effects, and it has no checkpoint."""
    error: str | None
    raw: Mapping[str, object] = field(repr=False)

    @property
    def is_paused(self) -> bool:
        """A hold has stopped it, and nothing about the stop is in doubt."""
        return self.status == "paused" and not self.doubts


@dataclass(frozen=True)
class Run(RunSummary):
    input: object = field(repr=False)
    result: object = field(repr=False)
    """None until it has completed."""


@dataclass(frozen=True)
class Hold:
    id: str
    state: HoldState
    """Only `paused` means that all its runs have stopped, with nothing in doubt."""
    reason: str | None
    runs: int
    """The unfinished runs that it covers. The next four are counts of runs too."""
    pausing: int
    blocked: int
    in_doubt: int
    attached: int
    raw: Mapping[str, object] = field(repr=False)


@dataclass(frozen=True)
class StreamItem:
    type: str
    """`chunk`, `retract`, `paused`, `in_doubt`, `resumed` or `end`. Ignore any other."""
    offset: int
    value: object
    """Of a `chunk`."""
    operation: str | None
    """Of a `chunk` or a `retract`."""
    status: RunStatus | None
    """Of the `end`, as are `result` and `error`."""
    result: object
    error: str | None
    raw: Mapping[str, object] = field(repr=False)


def read_summary(run: Fields) -> RunSummary:
    return RunSummary(
        id=run.need("id", str),
        agent=run.need("agent", str),
        status=cast(RunStatus, run.need("status", str)),
        doubts=tuple(
            Doubt(doubt.need("kind", str), doubt.need("runId", str), doubt.need("message", str))
            for doubt in run.parts("doubts")
        ),
        labels={name: str(value) for name, value in run.part("labels").raw.items()},
        is_attached=run.get("kind", str) == "attached",
        error=_error_of(run),
        raw=run.raw,
    )


def read_run(run: Fields) -> Run:
    return Run(**vars(read_summary(run)), input=_payload(run, "input"), result=_payload(run, "result"))


def read_hold(hold: Fields) -> Hold:
    counts = hold.part("counts")
    return Hold(
        id=hold.need("id", str),
        state=_state_of(hold),
        reason=hold.get("reason", str),
        runs=counts.need("total", int),
        pausing=counts.need("pausing", int),
        blocked=counts.need("blocked", int),
        in_doubt=hold.need("inDoubt", int),
        attached=counts.get("attached", int) or 0,
        raw=hold.raw,
    )


def read_item(item: Fields) -> StreamItem:
    return StreamItem(
        type=item.need("type", str),
        offset=item.need("offset", int),
        value=_payload(item, "value"),
        operation=item.get("operation", str),
        status=cast(RunStatus | None, item.get("status", str)),
        result=_payload(item, "result"),
        error=_error_of(item),
        raw=item.raw,
    )


def _payload(answer: Fields, name: str) -> object:
    """One that is withheld or does not fit its class is given as it came, since the rest of the answer is useful."""
    payload = answer.raw.get(name)
    try:
        return from_json(payload)
    except PausepointError:
        return payload


def _error_of(answer: Fields) -> str | None:
    """With its class, because a message alone may be empty, or only a missing key."""
    if answer.raw.get("error") is None:
        return None
    error = answer.part("error")
    return describe_error(error.get("name", str), error.need("message", str))


def _state_of(hold: Fields) -> HoldState:
    counts = hold.part("counts")
    projects = hold.parts("parts") if "parts" in hold.raw else []
    has_let_go = any(one.raw.get("releasedAt") for one in (hold, *projects)) or hold.raw.get("runsPerSecond")
    if has_let_go or counts.need("released", int):
        return "released"
    if counts.need("pausing", int) or hold.get("attemptsInFlight", int):
        return "pausing"
    if hold.need("inDoubt", int):
        return "in_doubt"
    return "blocked" if counts.need("blocked", int) else "paused"
