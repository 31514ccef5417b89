import sys
from collections.abc import Mapping
from typing import Literal, TypeVar, cast, overload

import httpx

from pausepoint._functions import Variadic, checked_function
from pausepoint._http_client.asked import Identity
from pausepoint._http_client.transport import Library, transport_of

_Client = TypeVar("_Client")

_CONNECTION_OPTIONS = ("verify", "cert", "http1", "http2", "proxy", "mounts", "limits", "transport")
_SHARED_OPTIONS = ("trust_env", "follow_redirects", "max_redirects")


@overload
def pausable_http_client(
    *, sync: Literal[False] = False, identity: Identity | None = None, **options: object
) -> httpx.AsyncClient: ...


@overload
def pausable_http_client(
    *, sync: Literal[True], identity: Identity | None = None, **options: object
) -> httpx.Client: ...


@overload
def pausable_http_client(
    client_class: type[_Client], /, *, identity: Identity | None = None, **options: object
) -> _Client: ...


def pausable_http_client(
    client_class: object = None, /, *, sync: object = False, identity: Identity | None = None, **options: object
) -> object:
    """An HTTP client for requests that are safe to repeat, such as a model's.

    In a run each request is a call: its response is journalled, and a pause aborts it. Outside a run, and inside
    another operation, it only sends.

    It is an `httpx.AsyncClient`, or with `sync=True` an `httpx.Client`. Anthropic's client needs another class, so
    pass that: `pausable_http_client(anthropic.DefaultAsyncHttpxClient)`, or `DefaultHttpxClient` for a plain one.

    `identity(method, url, body)` returns the value by which a request is known. The other options are the class's own.
    """
    if not isinstance(sync, bool):
        raise TypeError(f"sync must be True or False, not {sync!r}")
    if sync and client_class is not None:
        raise TypeError("pausable_http_client takes a class or sync=True, and not both")
    if identity is not None:
        checked_function("identity", identity)
    if client_class is None:
        client_class = httpx.Client if sync else httpx.AsyncClient
    library = _library_of(client_class)
    # These are the model clients' own defaults, which they do not apply to a client that they are given.
    limits = library.Limits(max_connections=1000, max_keepalive_connections=100)
    options = {"follow_redirects": True, "limits": limits, **options}
    _check_transports(library, options)
    for_sender = {name: value for name, value in options.items() if name in _CONNECTION_OPTIONS + _SHARED_OPTIONS}
    for_caller = {name: value for name, value in options.items() if name not in _CONNECTION_OPTIONS}
    sender = cast(httpx.AsyncClient, cast(Variadic, library.AsyncClient)(**for_sender))
    return cast(Variadic, client_class)(transport=transport_of(library, sender, identity), **for_caller)


def _library_of(client_class: object) -> Library:
    for name in ("httpx", "httpx2"):
        module = sys.modules.get(name)
        if module and isinstance(client_class, type) and issubclass(client_class, module.Client | module.AsyncClient):
            return cast(Library, module)
    given = client_class.__name__ if isinstance(client_class, type) else f"a {type(client_class).__name__} object"
    raise TypeError(f"pausable_http_client takes the class Client or AsyncClient of httpx or httpx2, and not {given}")


def _check_transports(library: Library, options: Mapping[str, object]) -> None:
    mounts = options.get("mounts")
    for transport in [options.get("transport"), *(mounts.values() if isinstance(mounts, Mapping) else ())]:
        if transport is not None and not isinstance(transport, library.AsyncBaseTransport):
            raise TypeError(
                "A transport of pausable_http_client must be an async one of the client's library, such as "
                "AsyncHTTPTransport. That holds for a plain client too, because a pause cannot abort a plain transport"
            )
