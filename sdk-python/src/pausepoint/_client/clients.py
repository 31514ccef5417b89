"""`AsyncClient` has the commands as they are written, and `Client` runs each to its end."""

import functools
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from typing import Concatenate, ParamSpec, TypeVar

from pausepoint._client.api import Api
from pausepoint._client.commands import Commands
from pausepoint._client.transports import AsyncTransport, BlockingTransport
from pausepoint._execution.callers import run_blocking
from pausepoint._server import Server

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


class AsyncClient(Commands):
    """The operator's commands, for asyncio. A refusal is a PausepointError with the server's `code` and `status`.

    Whatever is not given comes from PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT.
    """

    def __init__(self, *, url: str | None = None, token: str | None = None, project: str | None = None) -> None:
        server = Server.resolve(url, token, project)
        self._http = server.async_client()
        super().__init__(Api(server, AsyncTransport(self._http)))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _blocking(
    command: Callable[Concatenate[Commands, _Arguments], Coroutine[object, None, _Answer]],
) -> "Callable[Concatenate[Client, _Arguments], _Answer]":
    @functools.wraps(command)
    def method(client: "Client", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer:
        return run_blocking(command(client._commands, *args, **kwargs))

    return method


def _iterating(
    command: Callable[Concatenate[Commands, _Arguments], AsyncGenerator[_Answer, None]],
) -> "Callable[Concatenate[Client, _Arguments], Generator[_Answer, None, None]]":
    @functools.wraps(command)
    def method(
        client: "Client", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> Generator[_Answer, None, None]:
        return _iterate(command(client._commands, *args, **kwargs))

    return method


def _iterate(items: AsyncGenerator[_Answer, None]) -> Generator[_Answer, None, None]:
    try:
        while True:
            yield run_blocking(items.__anext__())
    except StopAsyncIteration:
        return
    finally:
        run_blocking(items.aclose())


class Client:
    """The operator's commands, for code that may block. Threads can share one.

    A refusal is a PausepointError with the server's `code` and `status`. Whatever is not given comes from
    PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT.
    """

    def __init__(self, *, url: str | None = None, token: str | None = None, project: str | None = None) -> None:
        server = Server.resolve(url, token, project)
        self._http = server.client()
        self._commands = Commands(Api(server, BlockingTransport(self._http)))

    start = _blocking(Commands.start)
    get = _blocking(Commands.get)
    runs = _iterating(Commands.runs)
    result = _blocking(Commands.result)
    send = _blocking(Commands.send)
    stream = _iterating(Commands.stream)
    pause = _blocking(Commands.pause)
    hold = _blocking(Commands.hold)
    resume = _blocking(Commands.resume)
    kill = _blocking(Commands.kill)
    request = _blocking(Commands.request)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
