"""A request that is no call of a run. It is only sent."""

from collections.abc import Awaitable, Callable
from typing import cast

import httpx

from pausepoint._execution.callers import Caller
from pausepoint._http_client.network import Job, on_network
from pausepoint._http_client.recording import Head

Send = Callable[[], Awaitable[httpx.Response]]


class Relay:
    def __init__(self, send: Send, caller: Caller) -> None:
        self._send = send
        self._caller = caller
        self._response: httpx.Response | None = None

    async def open(self) -> Head:
        try:
            return await on_network(self._open, self._caller)
        except BaseException:
            # The response may have come just as the caller was cancelled.
            self.close_soon()
            raise

    async def read(self) -> bytes | None:
        return await on_network(lambda: anext(self._pieces, None), self._caller)

    async def close(self) -> None:
        await self._caller.wait(self.close_soon().ended)

    def close_soon(self) -> Job:
        return Job(self._close)

    async def _open(self) -> Head:
        response = self._response = await self._send()
        self._pieces = aiter(cast(httpx.AsyncByteStream, response.stream))
        return head_of(response, headers_of(response))

    async def _close(self) -> None:
        if self._response:
            await self._response.aclose()


def headers_of(response: httpx.Response) -> list[tuple[str, str]]:
    """Latin-1 gives the same bytes back, whatever they are."""
    return [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in response.headers.raw]


def head_of(response: httpx.Response, headers: list[tuple[str, str]]) -> Head:
    return {
        "status": response.status_code,
        "reason": response.reason_phrase,
        "version": response.http_version,
        "headers": [list(header) for header in headers],
    }
