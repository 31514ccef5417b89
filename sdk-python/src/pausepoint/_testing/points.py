"""The moments at which a run can be disturbed: as one of its items reaches the server."""

from dataclasses import dataclass
from typing import Literal

from pausepoint._testing.memory_step import SentItem

Disturbance = Literal["pause", "crash", "crash_once_stored"]

_MOMENTS = {
    "call_started": 'during the call "{key}"',
    "call_ended": 'at the end of the call "{key}"',
    "effect_intent": 'at the gate of "{key}"',
    "effect_ended": 'at the end of the effect "{operationId}"',
    "wait": 'at the {kind} "{key}"',
    "wait_elapsed": 'at the end of the wait "{key}"',
    "spawn": 'at the spawn "{key}"',
    "checkpoint": "at the checkpoint",
    "done": "as the run completes",
}


@dataclass(frozen=True)
class Point:
    run_id: str
    ordinal: int
    """Among that run's points, from 0."""
    where: str
    """Completes "a pause …"."""
    disturbances: tuple[Disturbance, ...]


def moment_of(item: SentItem) -> str | None:
    """None for an item that changes nothing in a replay."""
    return _MOMENTS[item["type"]].format_map(item) if item["type"] in _MOMENTS else None


def disturbances_at(item: SentItem) -> tuple[Disturbance, ...]:
    """A pause covers the case in which an item is stored and the function never sees its answer.

    Only an admission needs that as a crash too, because it leaves the effect unknown.
    """
    if item["type"] == "done":
        return ("crash",)
    return ("pause", "crash", "crash_once_stored") if item["type"] == "effect_intent" else ("pause", "crash")
