"""Where httpx hands a request over, and takes its response back."""

import weakref
from collections.abc import AsyncIterator, Iterator
from typing import Protocol, cast

import httpx

from pausepoint._execution.callers import BLOCKING, Caller, LoopCaller, run_blocking
from pausepoint._execution.scope import current_scope
from pausepoint._execution.step import Step
from pausepoint._finalizing import is_in_finalizer, watch_collections
from pausepoint._http_client.asked import Identity, hash_of_request
from pausepoint._http_client.exchange import Exchange
from pausepoint._http_client.network import Job, on_network
from pausepoint._http_client.relay import Relay

_classes: dict[tuple[type, ...], type] = {}


class Library(Protocol):
    """httpx or httpx2. They have the same interface, but neither takes the other's objects."""

    AsyncBaseTransport: type[httpx.AsyncBaseTransport]
    AsyncByteStream: type[httpx.AsyncByteStream]
    AsyncClient: type[httpx.AsyncClient]
    Auth: type[httpx.Auth]
    BaseTransport: type[httpx.BaseTransport]
    Limits: type[httpx.Limits]
    ReadError: type[httpx.ReadError]
    Response: type[httpx.Response]
    SyncByteStream: type[httpx.SyncByteStream]


def transport_of(library: Library, sender: httpx.AsyncClient, identity: Identity | None) -> object:
    """It serves both plain and async clients. `sender` has the connections."""
    watch_collections()
    return _derived(_Transport, library.BaseTransport, library.AsyncBaseTransport)(library, sender, identity)


class _Transport:
    def __init__(self, library: Library, sender: httpx.AsyncClient, identity: Identity | None) -> None:
        self._library = library
        self._sender = sender
        self._identity = identity
        self._finalizer = weakref.finalize(self, Job, sender.aclose)
        self._finalizer.atexit = False  # type: ignore[misc, unused-ignore]

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.read()
        return run_blocking(self._handle(request, BLOCKING))

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        await request.aread()
        return await self._handle(request, LoopCaller.current())

    def close(self) -> None:
        if not is_in_finalizer():
            run_blocking(self._close(BLOCKING))

    async def aclose(self) -> None:
        await self._close(LoopCaller.current())

    async def _close(self, caller: Caller) -> None:
        if self._finalizer.detach():
            await on_network(self._sender.aclose, caller)

    async def _handle(self, request: httpx.Request, caller: Caller) -> httpx.Response:
        library, scope = self._library, current_scope()

        async def send() -> httpx.Response:
            # The caller's client has authenticated the request already.
            return await self._sender.send(request, stream=True, auth=library.Auth())

        source: Exchange | Relay
        if scope and isinstance(scope.owner, Step) and not scope.inside:
            hashed = hash_of_request(request, self._identity)
            source = Exchange(scope.owner, caller, request, hashed, send, library.ReadError)
        else:
            source = Relay(send, caller)
        head = await source.open()
        body = _derived(_Body, library.SyncByteStream, library.AsyncByteStream)(source)
        response = library.Response(
            head["status"],
            headers=[(name.encode("latin-1"), value.encode("latin-1")) for name, value in head["headers"]],
            stream=cast(httpx.SyncByteStream, body),
            extensions={"reason_phrase": head["reason"].encode(), "http_version": head["version"].encode()},
        )
        if isinstance(source, Exchange) and response.is_error:
            source.refused_with(response)
        return response


class _Body:
    def __init__(self, source: Exchange | Relay) -> None:
        self._source = source

    def __iter__(self) -> Iterator[bytes]:
        while (piece := run_blocking(self._source.read())) is not None:
            yield piece

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while (piece := await self._source.read()) is not None:
            yield piece

    def close(self) -> None:
        # A run's call is left to go on, so that the run does not depend on when the collector comes.
        if not is_in_finalizer():
            run_blocking(self._source.close())
        elif isinstance(self._source, Relay):
            self._source.close_soon()

    async def aclose(self) -> None:
        await self._source.close()


def _derived(*bases: type) -> type:
    """httpx checks that a stream is of its own classes, which are known only once the library is."""
    return _classes.get(bases) or _classes.setdefault(bases, type(bases[0].__name__, bases, {}))
