"""The HTTP API, with retries. Every command carries an idempotency key, so any request may be sent again."""

import json
import math
import re
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar
from urllib.parse import quote

import httpx

from pausepoint._client.transports import Transport
from pausepoint._errors import PausepointError, maybe_performed
from pausepoint._server import Server, is_transient
from pausepoint._time import backoff, now

_Answer = TypeVar("_Answer")

Query = Mapping[str, str | int | float | bool | Sequence[str] | None]

# With their back-off, this many attempts take about six seconds, which is enough for a server to restart.
_ATTEMPTS = 8


class Api:
    def __init__(self, server: Server, transport: Transport) -> None:
        self.server = server
        self.transport = transport

    async def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Query | None = None,
        idempotency_key: str | None = None,
    ) -> object:
        request = self.build(method, path, body, query=query, idempotency_key=idempotency_key)
        try:
            return await self.retrying(lambda: self.send_once(request))
        except PausepointError as error:
            # An effect that gives this command must not count as not performed, since the server may have obeyed it.
            if method != "GET" and is_transient(error):
                maybe_performed(error)
            raise

    def build(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Query | None = None,
        idempotency_key: str | None = None,
        timeout: float | None = None,
    ) -> httpx.Request:
        headers = {} if method == "GET" else {"idempotency-key": _checked_key(idempotency_key)}
        if body is not None:
            headers["content-type"] = "application/json"
        return self.transport.http.build_request(
            method,
            path,
            content=None if body is None else json.dumps(body, allow_nan=False),
            params={name: value for name, value in (query or {}).items() if value is not None} or None,
            headers=headers,
            timeout=httpx.USE_CLIENT_DEFAULT if timeout is None else timeout,
        )

    async def send_once(self, request: httpx.Request) -> object:
        try:
            return self.server.answer(await self.transport.send(request))
        except httpx.RequestError as cause:
            raise self.server.unreachable(cause) from cause

    async def retrying(self, attempt: Callable[[], Awaitable[_Answer]], deadline: float = math.inf) -> _Answer:
        """`deadline` is on `now()`."""
        for failures in range(1, _ATTEMPTS):
            try:
                return await attempt()
            except PausepointError as error:
                delay = backoff(failures, 0.125, 2)
                if not is_transient(error) or now() + delay >= deadline:
                    raise
            await self.transport.sleep(delay)
        return await attempt()


def segment(name: str, value: str) -> str:
    """Keeps an id to one segment of a path."""
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not a {type(value).__name__}")
    if value in ("", ".", ".."):
        raise ValueError(f"{name} must be an id, not {value!r}")
    return quote(value, safe="")


def _checked_key(key: str | None) -> str:
    if key is None:
        return str(uuid.uuid4())
    if not isinstance(key, str) or not re.fullmatch(r"[\x21-\x7e]{1,200}", key):
        raise ValueError(f"idempotency_key must be 1 to 200 ASCII characters without spaces, not {key!r}")
    return key
