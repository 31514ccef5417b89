import asyncio
import contextvars
import os
import socket
import uuid
from collections.abc import Iterable
from typing import Literal

from pausepoint._agent import Agent
from pausepoint._checks import check_integer, check_text
from pausepoint._errors import PausepointError
from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.env import WorkerEnv
from pausepoint._execution.http_hooks import watch_requests
from pausepoint._execution.scope import SCOPE
from pausepoint._execution.tracking import follow_threads, in_scope
from pausepoint._execution.untracked import checked_hosts
from pausepoint._server import Server
from pausepoint._time import Duration, seconds_of
from pausepoint._wire import present
from pausepoint._worker.background import Background
from pausepoint._worker.connection import Connection
from pausepoint._worker.signals import on_termination

_PROTOCOL_VERSION = 1
_MOST_SLOTS = 10_000
_STOP_SECONDS = 25


class Worker:
    """Executes runs of these agents on the event loop that starts it.

    `url`, `token` and `project` default to PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT. `concurrency` is
    how many runs it executes at once. The operator sees its `name`, and `build`, which names the code. Requests to
    `ignore_hosts`, each a `host`, `host:port` or `*.domain`, are never reported as untracked writes.
    """

    def __init__(
        self,
        agents: Iterable[Agent],
        *,
        url: str | None = None,
        token: str | None = None,
        project: str | None = None,
        concurrency: int = 100,
        name: str | None = None,
        build: str | None = None,
        ignore_hosts: Iterable[str] = (),
    ) -> None:
        self.id = str(uuid.uuid4())
        self._agents = agents_by_name(agents)
        self._ignore_hosts = checked_hosts(ignore_hosts)
        self._server = Server.resolve(url, token, project)
        self._declared = present(
            protocol=_PROTOCOL_VERSION,
            workerId=self.id,
            name=check_text("name", f"{socket.gethostname()}:{os.getpid()}" if name is None else name),
            build=check_text("build", build) if build else None,
            concurrency=check_integer("concurrency", concurrency, 1, _MOST_SLOTS),
            agents=[agent._declaration for agent in self._agents.values()],
        )
        self._started: tuple[Background, Connection] | None = None
        self._stopping: asyncio.Future[None] | None = None
        self._stop_is_wanted = asyncio.Event()

    async def run(self) -> None:
        """Works until SIGTERM, SIGINT, `stop` or a cancellation, and then drains its runs and hands them back."""
        loop = asyncio.get_running_loop()

        def begin_to_stop() -> None:
            loop.call_soon_threadsafe(self._stop_is_wanted.set)
            # An agent that uses plain operations may not let go of the loop until it has been told to stop.
            if self._started:
                background, connection = self._started
                background.post(connection.stop_accepting)

        with on_termination(begin_to_stop):
            async with self:
                await self._stop_is_wanted.wait()

    async def start(self) -> None:
        """Returns once registered. From then on the worker reconnects for ever."""
        if self._started or self._stopping:
            raise PausepointError("stopped", "A worker can start only once. Create another.")
        loop = LoopCaller.current()
        follow_threads()
        watch_requests()
        context = contextvars.copy_context()
        context.run(SCOPE.set, None)
        background = Background()
        env = WorkerEnv(
            agents=self._agents,
            lock=background.lock,
            loop=loop,
            after=background.after,
            ignore_hosts=self._ignore_hosts,
        )
        connection = Connection(background, self._server, env, context, self._declared)
        self._started = (background, connection)
        opening = asyncio.wrap_future(background.submit(connection.open()))
        stop_is_wanted = asyncio.ensure_future(self._stop_is_wanted.wait())
        try:
            either: list[asyncio.Future[None] | asyncio.Future[Literal[True]]] = [opening, stop_is_wanted]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if opening.done():
                opening.result()
        except BaseException:
            await self.stop()
            raise
        finally:
            opening.cancel()
            stop_is_wanted.cancel()

    async def stop(self, timeout: Duration = _STOP_SECONDS) -> None:
        """Cancels calls, lets effects finish, hands the runs back and leaves. A run that takes longer is lost."""
        seconds = seconds_of("timeout", timeout)
        self._stop_is_wanted.set()
        # If an agent asks for the stop, this task must not be one of those that the stop cancels.
        with in_scope(None):
            self._stopping = self._stopping or asyncio.ensure_future(self._close(seconds))
        await asyncio.shield(self._stopping)

    async def __aenter__(self) -> "Worker":
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def _close(self, timeout: float) -> None:
        if self._started:
            background, connection = self._started
            try:
                await asyncio.wrap_future(background.submit(connection.close(timeout)))
            finally:
                background.close()


def agents_by_name(agents: Iterable[Agent]) -> dict[str, Agent]:
    by_name: dict[str, Agent] = {}
    if not isinstance(agents, Iterable):
        raise TypeError("agents must be a list, such as [refunds]")
    for agent in agents:
        if not isinstance(agent, Agent):
            raise TypeError(f"{agent!r} is not an agent. Decorate its function with @agent")
        if agent.name in by_name:
            raise ValueError(f'Two agents are named "{agent.name}". Run each version in a worker of its own')
        by_name[agent.name] = agent
    if not by_name:
        raise ValueError("agents must be a list of at least one agent")
    return by_name
