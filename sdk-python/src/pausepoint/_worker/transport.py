import asyncio
import contextlib
import json
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import httpx

from pausepoint._errors import PausepointError
from pausepoint._server import Server, is_transient
from pausepoint._time import backoff, now
from pausepoint._worker.background import THREAD_NAME

_log = logging.getLogger("pausepoint")
_Value = TypeVar("_Value")

_REPEAT_AFTER_SECONDS = 30
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def json_bytes(value: object) -> bytes:
    """Only text for display can hold a lone surrogate, so it does no harm to replace one."""
    return _encode(value).encode(errors="replace")


def resend_delay(failures: int) -> float:
    return backoff(failures, 0.05, 2)


def is_refusal_of_body(error: PausepointError) -> bool:
    return error.status in (400, 413, 422)


class Transport:
    """A worker's requests. Each failure is a PausepointError, even one that httpx lets through, such as an SSLError."""

    def __init__(self, server: Server, worker_id: str) -> None:
        self.server = server
        self.worker_path = f"/workers/{worker_id}"
        self._client = server.async_client()
        self._reported_at: dict[str, float] = {}

    async def get(self, path: str) -> object:
        return await self._request("GET", path, None, self._client.timeout)

    async def post(self, path: str, body: bytes, timeout: float | None = None) -> object:
        return await self._request("POST", path, body, httpx.Timeout(timeout) if timeout else self._client.timeout)

    @contextlib.asynccontextmanager
    async def stream(self, path: str, silence: float) -> AsyncIterator[httpx.Response]:
        try:
            headers = {"accept": "text/event-stream"}
            async with self._client.stream("GET", path, headers=headers, timeout=silence) as response:
                if not response.is_success:
                    await response.aread()
                    self.server.answer(response)
                yield response
        except PausepointError:
            raise
        except Exception as cause:
            raise self.server.unreachable(cause) from cause

    async def persist(self, request: Callable[[str], Awaitable[_Value]], argument: str) -> _Value | None:
        """Repeats a request while it may yet succeed. Gives None if the server itself refuses it."""
        failures = 0
        while True:
            try:
                return await request(argument)
            except PausepointError as error:
                failures += 1
                # After a proxy's refusal the server still expects the request.
                is_final = not is_transient(error) and error.code != "bad_answer"
                # A conflict only says that what was asked for is no longer wanted.
                if error.status != httpx.codes.CONFLICT and (failures > 1 or is_final):
                    self.report(error)
                if is_final:
                    return None
            await asyncio.sleep(resend_delay(failures))

    def report(self, trouble: object) -> None:
        """Logs trouble that the worker is coping with, but not the same again and again."""
        recent = {text: at for text, at in self._reported_at.items() if now() - at < _REPEAT_AFTER_SECONDS}
        if str(trouble) not in recent:
            recent[str(trouble)] = now()
            _log.warning("%s", trouble)
        self._reported_at = recent

    async def close(self) -> None:
        await self._client.aclose()

    async def _request(self, method: str, path: str, body: bytes | None, timeout: httpx.Timeout) -> object:
        headers = {"content-type": "application/json"} if body else {}
        try:
            response = await self._client.request(method, path, content=body, headers=headers, timeout=timeout)
        except Exception as cause:
            raise self.server.unreachable(cause) from cause
        return self.server.answer(response)


# httpx logs every request. The worker makes hundreds a second, which would bury an application's own log.
logging.getLogger("httpx").addFilter(lambda _: threading.current_thread().name != THREAD_NAME)
