"""Follows a run's stream to its end, across broken connections."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import httpx

from pausepoint._client.answers import StreamItem, read_item
from pausepoint._client.api import Api
from pausepoint._errors import PausepointError
from pausepoint._events import EventReader
from pausepoint._fields import Fields
from pausepoint._server import is_transient
from pausepoint._time import backoff

# The server sends a comment every 15 s, so a connection that is silent for this long is dead.
_SILENCE_SECONDS = 45


async def follow(api: Api, path: str, offset: int) -> AsyncGenerator[StreamItem, None]:
    """Each new connection asks for the item after the last one that was passed on."""
    # If the first connection cannot be made, the URL is probably wrong. A later failure is an outage, to be waited out.
    response: httpx.Response | None = await api.retrying(lambda: _connect(api, path, offset))
    failures = 0
    while True:
        if response is not None:
            try:
                # The run has finished, and the reader has had its `end`.
                if response.status_code == httpx.codes.NO_CONTENT:
                    return
                async with aclosing(_items(api, response)) as items:
                    async for item in items:
                        offset, failures = item.offset + 1, 0
                        yield item
                        if item.type == "end":
                            return
            finally:
                await api.transport.close(response)
        failures += 1
        await api.transport.sleep(backoff(failures, 0.05, 2))
        try:
            response = await _connect(api, path, offset)
        except PausepointError as error:
            if not is_transient(error):
                raise
            response = None


async def _connect(api: Api, path: str, offset: int) -> httpx.Response:
    request = api.build("GET", path, query={"from": offset}, timeout=_SILENCE_SECONDS)
    request.headers["accept"] = "text/event-stream"
    try:
        response = await api.transport.send(request, stream=True)
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        if response.status_code == httpx.codes.NO_CONTENT or (response.is_success and is_stream):
            return response
        try:
            await api.transport.read(response)
        finally:
            await api.transport.close(response)
    except httpx.RequestError as cause:
        raise api.server.unreachable(cause) from cause
    api.server.answer(response)
    raise api.server.bad_answer(response.status_code)


async def _items(api: Api, response: httpx.Response) -> AsyncGenerator[StreamItem, None]:
    """The items that arrive whole before the connection ends, for whatever reason."""
    events = EventReader()
    with suppress(httpx.RequestError):
        async with aclosing(api.transport.pieces(response)) as pieces:
            async for piece in pieces:
                for event in events.feed(piece):
                    yield read_item(Fields(event))
