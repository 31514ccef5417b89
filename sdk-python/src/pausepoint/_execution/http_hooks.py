"""Shows a run's `WriteWatch` the requests that its code makes through the common HTTP libraries.

We wrap the public method through which each library sends, and import none of them. Their own hooks serve only a single
client. `http.client`, which urllib and requests use, has audit events too, but an audit hook is called for every `id()`
in the process, and makes `copy.deepcopy` take twice as long.
"""

import functools
import inspect
import logging
import re
import sys
from collections.abc import Awaitable, Callable
from typing import Protocol, cast

from pausepoint._execution.scope import SCOPE
from pausepoint._execution.tracking import wrap
from pausepoint._functions import Variadic

_log = logging.getLogger("pausepoint")

_Read = Callable[[tuple[object, ...]], tuple[str, str] | None]
"""Finds a request's method and URL in the arguments of the method that sends it."""

_HEAD = re.compile(rb"([A-Z]+) (\S+) HTTP/1\.[01]\r\n(?:[^\r\n]+\r\n)*?(?i:host): *([^\r\n]+)\r\n")


class _Request(Protocol):
    method: str
    url: object


def _request_among(arguments: tuple[object, ...]) -> tuple[str, str] | None:
    """httpx passes the request to a transport, and aiohttp's request sends itself."""
    request = next(cast(_Request, each) for each in arguments if hasattr(each, "method") and hasattr(each, "url"))
    return request.method.upper(), str(request.url)


def _request_in_head(arguments: tuple[object, ...]) -> tuple[str, str] | None:
    """A connection also sends each piece of a body, and the CONNECT that opens a proxy's tunnel."""
    _, sent = arguments
    head = _HEAD.match(sent) if isinstance(sent, bytes) else None
    if head is None or head[1] == b"CONNECT":
        return None
    method, target, host = (part.decode("latin-1") for part in head.groups())
    return method, f"//{host}{target}" if target.startswith("/") else target


_unwrapped: dict[tuple[str, str, str], _Read] = {
    ("http.client", "HTTPConnection", "send"): _request_in_head,
    ("httpx", "HTTPTransport", "handle_request"): _request_among,
    ("httpx", "AsyncHTTPTransport", "handle_async_request"): _request_among,
    ("httpx2", "HTTPTransport", "handle_request"): _request_among,
    ("httpx2", "AsyncHTTPTransport", "handle_async_request"): _request_among,
    ("aiohttp", "ClientRequest", "send"): _request_among,
}


@functools.cache
def watch_requests() -> None:
    """The wrappers stay for the life of the process, because another library may have wrapped them in its turn."""
    _wrap_senders()
    sys.meta_path.insert(0, _ImportObserver())


class _ImportObserver:
    """It finds no module. Nothing tells us when an import has ended, but each library imports more before it sends."""

    def find_spec(self, *_: object, **__: object) -> None:
        _wrap_senders()


def _wrap_senders() -> None:
    for sender in list(_unwrapped):
        library, class_name, method = sender
        owner = getattr(sys.modules.get(library), "__dict__", {}).get(class_name)
        if isinstance(owner, type) and hasattr(owner, method) and (read := _unwrapped.pop(sender, None)):
            wrap(owner, method, functools.partial(_recording, read))


def _recording(read: _Read, original: Variadic) -> object:
    def send(*args: object, **kwargs: object) -> object:
        _record(read, (*args, *kwargs.values()))
        return original(*args, **kwargs)

    async def send_async(*args: object, **kwargs: object) -> object:
        return await cast(Awaitable[object], send(*args, **kwargs))

    return send_async if inspect.iscoroutinefunction(original) else send


def _record(read: _Read, arguments: tuple[object, ...]) -> None:
    scope = SCOPE.get()
    if scope is None or scope.watch is None or scope.inside:
        return
    try:
        if request := read(arguments):
            scope.watch.record(*request)
    except Exception as error:
        # The error would otherwise fail the request. Its text may hold the URL, and so a credential.
        _log.warning("A request could not be checked for an untracked write (%s)", type(error).__name__)
