"""Separates errors that leave an effect in doubt from plain refusals.

Classes are known by name, so that no library has to be imported. sdk/src/protocol/ambiguity.ts has the same causes, and
the server applies it to a stored error about which the worker says nothing.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pausepoint._errors import mark_of

_MOST_ERRORS_SEARCHED = 10_000
_MESSAGE_LENGTH_SEARCHED = 500


@dataclass(frozen=True)
class _Sign:
    cause: str
    """What the operator is told."""
    class_name: str
    message: str
    statuses: tuple[int, ...] = ()


_SIGNS = (
    _Sign(
        "A gateway answered 502 or 504 for the other system",
        class_name=r"BadGateway",
        message=r"bad gateway|gateway time-?out|^50[24]\b"
        r"|\b(http|status|code|error|failed|answered|responded|returned|with)\W{1,3}50[24]\b",
        statuses=(502, 504),
    ),
    _Sign(
        "It timed out",
        class_name=r"(?i:.*timed?out.*)|DeadlineExceeded",
        message=r"\btimed[ -]?out\b|\btime-?out( of \S+)? (exceeded|expired|reached|after)\b"
        r"|^(\w+ ){0,2}time-?out\W*$|deadline[ _]exceeded|\bETIMEDOUT\b",
    ),
    _Sign(
        "Its connection broke",
        class_name=r"(ConnectionReset|ConnectionAborted|ConnectionClosed|BrokenPipe|IncompleteRead|SSLEOF).*"
        r"|.*(Remote|Server)Disconnected.*"
        r"|(Read|Write|RemoteProtocol|Protocol|ChunkedEncoding|ClientOS|ClientPayload|APIConnection)Error"
        r"|ResponseStreamingError",
        message=r"socket hang up|\bconnection (was )?(closed|reset|lost|terminated)|\bECONNRESET\b"
        r"|closed the connection unexpectedly|\blost connection\b",
    ),
    _Sign(
        "It was aborted",
        class_name=r"CancelledError|.*Abort(ed)?Error",
        message=r"\b(operation|request) (was )?aborted\b",
    ),
)

_NEVER_CONNECTED = {
    *("ConnectionRefusedError", "gaierror", "SSLCertVerificationError", "SMTPConnectError"),
    *("ConnectError", "ConnectTimeout", "PoolTimeout", "UnsupportedProtocol"),  # httpx and requests
    *("ConnectTimeoutError", "EndpointConnectionError"),  # urllib3 and botocore
    *("ClientConnectorError", "ConnectionTimeoutError"),  # aiohttp
}


def causes(error: BaseException) -> list[BaseException]:
    """The error, and all that it wraps, outermost first."""
    found = {id(error): error}
    errors = [error]
    for outer in errors:
        for inner in (outer.__cause__, context_of(outer), *members_of(outer)):
            if inner is not None and id(inner) not in found and len(errors) < _MOST_ERRORS_SEARCHED:
                found[id(inner)] = inner
                errors.append(inner)
    return errors


def context_of(error: BaseException) -> BaseException | None:
    return None if error.__suppress_context__ else error.__context__


def members_of(error: BaseException) -> Sequence[BaseException]:
    """Those of an exception group. Python 3.10 has groups only through a package."""
    return getattr(error, "exceptions", ()) if "BaseExceptionGroup" in _class_names(error) else ()


def judge(error: BaseException) -> dict[str, object]:
    """What an effect's error says about whether the effect happened, as fields of `effect_ended`.

    A mark from `not_performed` or `maybe_performed` takes priority over anything inferred from the error.
    """
    if mark_of(error) == "not_performed":
        return {"notPerformed": True}
    errors = causes(error)
    if any(mark_of(each) == "maybe_performed" for each in errors):
        return {"maybePerformed": "Its code could not tell how it ended"}
    unsent = never_connected(errors)
    suspects = [each for each in errors if id(each) not in unsent]
    statuses = {status_of(each) or 0 for each in suspects}
    names = {name for each in suspects for name in _class_names(each)}
    for sign in _SIGNS:
        if statuses.intersection(sign.statuses) or any(re.fullmatch(sign.class_name, name) for name in names):
            return {"maybePerformed": sign.cause}
    # A message is the weakest sign: a refusal may well say "your session timed out".
    if not unsent and not any(400 <= status < 500 for status in statuses):
        messages = [message_of(each)[:_MESSAGE_LENGTH_SEARCHED] for each in errors]
        for sign in _SIGNS:
            if any(re.search(sign.message, message, re.IGNORECASE) for message in messages):
                return {"maybePerformed": sign.cause}
    return {}


def never_connected(errors: Iterable[BaseException]) -> set[int]:
    """The ids of the errors that tell of a request that was never sent.

    Errors joined by `raise ... from` tell of one event, as when a client wraps a time-out in connecting in its general
    time-out. An error that was merely being handled may be that of an earlier attempt, which was sent.
    """
    unsent: set[int] = set()
    seen: set[int] = set()
    for error in errors:
        chain: list[BaseException] = []
        link: BaseException | None = error
        while link is not None and id(link) not in seen and len(chain) < _MOST_ERRORS_SEARCHED:
            seen.add(id(link))
            chain.append(link)
            link = link.__cause__
        if id(link) in unsent or any(_NEVER_CONNECTED.intersection(_class_names(each)) for each in chain):
            unsent.update(map(id, chain))
    return unsent


def status_of(error: BaseException) -> int | None:
    """The HTTP status, wherever the error's library keeps it."""
    response = attribute_of(error, "response")
    if isinstance(response, dict) and isinstance(metadata := response.get("ResponseMetadata"), dict):
        candidates = [metadata.get("HTTPStatusCode")]
    else:
        names = ("status_code", "status", "http_status")
        candidates = [attribute_of(holder, name) for holder in (error, response) for name in names]
    return next((int(status) for status in candidates if isinstance(status, int) and 100 <= status < 600), None)


def attribute_of(holder: object, name: str) -> object:
    """An error's properties may raise anything, as httpx's `request` does when it is not set."""
    with suppress(Exception):
        return getattr(holder, name)
    return None


def message_of(error: BaseException) -> str:
    with suppress(Exception):
        return str(error)
    return ""


def _class_names(error: BaseException) -> list[str]:
    return [cls.__name__ for cls in type(error).__mro__]
