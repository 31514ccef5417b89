"""Keeps a worker registered, with one stream open and its heartbeats going. It runs on the background thread."""

import asyncio
from typing import Protocol, cast
from urllib.parse import quote

import httpx

from pausepoint._errors import PausepointError
from pausepoint._events import EventReader
from pausepoint._server import is_transient
from pausepoint._time import backoff, now
from pausepoint._wire import StreamMessage
from pausepoint._worker.background import Background
from pausepoint._worker.transport import Transport, json_bytes

_FIRST_CONNECTION_SECONDS = 4
_REGISTER_SECONDS = 10
_MISSED_PINGS = 3


class Listener(Protocol):
    is_accepting: bool

    def registration(self) -> dict[str, object]:
        """With the runs that the worker has at this moment."""

    def connected(self) -> None: ...

    def handle(self, messages: list[StreamMessage]) -> None: ...


class Session:
    def __init__(self, background: Background, transport: Transport, listener: Listener) -> None:
        self._background = background
        self._transport = transport
        self._listener = listener
        self._attempts = 0
        self._heartbeat_seconds = 0.0
        self._reading: asyncio.Task[object] | None = None

    async def open(self) -> None:
        """Raises if the first connection cannot be made. Later ones are tried for ever."""
        opened = asyncio.get_running_loop().create_future()
        self._background.start(self._stay_connected(opened))
        await opened

    def reconnect(self) -> None:
        """The server then takes back any run that the worker does not list."""
        if self._reading:
            self._reading.cancel()

    async def heartbeat(self) -> None:
        reading = self._reading
        body = json_bytes({"accepting": self._listener.is_accepting})
        try:
            path = f"{self._transport.worker_path}/heartbeat"
            answer = await self._transport.post(path, body, self._heartbeat_seconds * _MISSED_PINGS)
        except PausepointError as error:
            self._transport.report(error)
            return
        if isinstance(answer, dict) and not answer.get("registered") and reading:
            reading.cancel()

    async def _stay_connected(self, opened: "asyncio.Future[None]") -> None:
        give_up_at = now() + _FIRST_CONNECTION_SECONDS
        failures = 0
        while True:
            started_at = now()
            try:
                await self._connect(opened)
            except PausepointError as error:
                if opened.done():
                    self._transport.report(error)
                elif not is_transient(error) or now() >= give_up_at:
                    opened.set_exception(error)
                    return
            # A stream that ends at once counts as a failure, so that a faulty proxy is not flooded with connections.
            failures = 1 if now() - started_at > self._heartbeat_seconds > 0 else failures + 1
            await asyncio.sleep(backoff(failures, 0.05, 2))

    async def _connect(self, opened: "asyncio.Future[None]") -> None:
        transport = self._transport
        self._attempts += 1
        registration = json_bytes({**self._listener.registration(), "attempt": self._attempts})
        connection = await transport.post("/workers", registration, _REGISTER_SECONDS)
        if not isinstance(connection, dict) or not connection.get("connectionId") or not connection.get("heartbeatMs"):
            raise transport.server.bad_answer(httpx.codes.OK)
        if not self._heartbeat_seconds:
            self._background.start(self._beat())
        self._heartbeat_seconds = connection["heartbeatMs"] / 1000
        path = f"{transport.worker_path}/stream?connectionId={quote(connection['connectionId'])}"
        async with transport.stream(path, self._heartbeat_seconds * _MISSED_PINGS) as response:
            self._listener.connected()
            if not opened.done():
                opened.set_result(None)
            self._reading = self._background.start(self._read(response))
            await asyncio.wait([self._reading])

    async def _read(self, response: httpx.Response) -> None:
        events = EventReader()
        try:
            async for piece in response.aiter_bytes():
                self._listener.handle(cast(list[StreamMessage], events.feed(piece)))
        except httpx.RequestError:
            # However the stream ends, the worker connects again, and reports it if that fails.
            return

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(self._heartbeat_seconds)
            # One that hangs must not delay the next.
            self._background.start(self.heartbeat())
