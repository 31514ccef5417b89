"""One request's entry in the journal."""

from typing import TypedDict, cast

from pausepoint._http_client.stored_body import StoredBody
from pausepoint._values import decode, decode_error, encode
from pausepoint._wire import Outcome


class Head(TypedDict):
    status: int
    reason: str
    version: str
    headers: list[list[str]]


class StoredResponse(Head):
    body: StoredBody


class Recording(TypedDict, total=False):
    response: StoredResponse
    """Absent if the request failed before any answer came."""
    error: str
    """The encoded error in which the request or its body ended."""
    piecesRead: int
    """Present if the function read no further, and so the rest was never fetched."""


def has_failed(recording: Recording) -> bool:
    return "error" in recording or recording["response"]["status"] >= 400


def outcome_of(recording: Recording) -> Outcome:
    """A failure is stored as an error, so that the timeline shows a failed call."""
    if not has_failed(recording):
        return {"value": encode(recording)}
    if "error" in recording:
        error = decode_error(recording["error"])
        name, message = type(error).__name__, str(error)
    else:
        name, message = "HTTPStatusError", f"The server answered HTTP {recording['response']['status']}"
    return {"error": encode({"name": name, "message": message, "$result": recording})}


def recording_in(outcome: Outcome) -> Recording | None:
    """None for an error that is the engine's own."""
    if "value" in outcome:
        return cast(Recording, decode(outcome["value"]))
    error = decode(outcome["error"])
    return cast(Recording | None, error.get("$result")) if isinstance(error, dict) else None
