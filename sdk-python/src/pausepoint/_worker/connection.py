"""A started worker's background work: it acts on the server's messages, and hands its runs back at the end."""

import asyncio
import contextvars
import logging
from collections.abc import Callable
from typing import cast

from pausepoint._errors import PausepointError
from pausepoint._execution.env import WorkerEnv
from pausepoint._execution.promise import Promise
from pausepoint._server import Server
from pausepoint._time import now
from pausepoint._wire import Assignment, StreamMessage
from pausepoint._worker.background import Background
from pausepoint._worker.dry_resumes import DryResumes
from pausepoint._worker.executions import Executions
from pausepoint._worker.outbox import Outbox
from pausepoint._worker.session import Session
from pausepoint._worker.transport import Transport

_log = logging.getLogger("pausepoint")

_LEAVE_SECONDS = 1
"""The part of a stop's time-out that is kept for telling the server that the worker is leaving."""
_IDLE_CHECK_SECONDS = 0.1
_IDLE_CHECK_SECONDS_PER_RUN = 0.001
"""Looking at thousands of runs takes time, so a worker with many looks less often."""


class Connection:
    def __init__(
        self,
        background: Background,
        server: Server,
        env: WorkerEnv,
        context: contextvars.Context,
        declared: dict[str, object],
    ) -> None:
        self.is_accepting = True
        self._background = background
        self._declared = declared
        self._transport = Transport(server, cast(str, declared["workerId"]))
        self._session = Session(background, self._transport, self)
        self._outbox = Outbox(background, self._transport, self._pause)
        self._executions = Executions(env, context, lambda: background.post(self._session.reconnect))
        self._dry_resumes = DryResumes(background, self._transport, env.agents)
        self._has_connected = False
        self._telling_server: asyncio.Task[object] | None = None

    async def open(self) -> None:
        await self._session.open()
        self._background.start(self._park_idle_runs())

    def stop_accepting(self) -> None:
        """Begins to drain. Heartbeats now tell the server to assign no runs, and any on their way are handed back."""
        with self._background.lock:
            self.is_accepting = False
            self._hand_over()
        if self._has_connected and not self._telling_server:
            self._telling_server = self._background.start(self._session.heartbeat())

    async def close(self, timeout: float) -> None:
        """Drains the runs, hands them back and leaves."""
        deadline = now() + timeout - min(_LEAVE_SECONDS, timeout / 4)
        self.stop_accepting()
        if self._telling_server:
            await asyncio.wait([self._telling_server], timeout=min(_LEAVE_SECONDS, timeout / 4))
            await _until(lambda: not len(self._executions), deadline)
            await _until(lambda: not self._outbox.notes.is_sending, min(deadline, now() + _LEAVE_SECONDS))
        await self._background.cancel_tasks()
        with self._background.lock:
            left = len(self._executions)
            for slot in self._executions:
                slot.abandon()
        if left:
            _log.warning("The stop timed out with %d run(s) not handed back. They count as lost.", left)
        if self._has_connected:
            await self._leave()
        await self._background.cancel_tasks()
        await self._transport.close()

    def registration(self) -> dict[str, object]:
        with self._background.lock:
            runs = [{"runId": slot.queue.run_id, "epoch": slot.queue.epoch} for slot in self._executions]
        return {**self._declared, "accepting": self.is_accepting, "runs": runs}

    def connected(self) -> None:
        self._has_connected = True
        with self._background.lock:
            self._outbox.resend_now()
            for slot in self._executions:
                slot.execution.poke()

    def handle(self, messages: list[StreamMessage]) -> None:
        with self._background.lock:
            for message in messages:
                self._handle(message)

    def _handle(self, message: StreamMessage) -> None:
        match message["type"]:
            case "assign":
                assignment = message["assignment"]
                self._begin(assignment["runId"], assignment["epoch"]).resolve(assignment)
            case "fetch":
                assigned = self._begin(message["runId"], message["epoch"])
                self._background.start(self._fetch(message, assigned))
            case "pause":
                self._pause(message["runId"], message["epoch"])
            case "poke" if slot := self._executions.get(message["runId"], message["epoch"]):
                slot.execution.poke()
            case "revoke" if slot := self._executions.get(message["runId"], message["epoch"]):
                slot.revoke(message["reason"])
            case "drain":
                self._hand_over()
            case "restore_checks":
                self._dry_resumes.add(message["checkIds"])

    def _begin(self, run_id: str, epoch: int) -> Promise[Assignment | None]:
        assigned = Promise[Assignment | None]()
        execution = self._executions.begin(self._outbox.open(run_id, epoch), assigned)
        if execution and not self.is_accepting:
            execution.stop.signal("handover")
        return assigned

    async def _fetch(self, message: StreamMessage, assigned: Promise[Assignment | None]) -> None:
        path = f"{self._transport.worker_path}/runs/{message['runId']}?epoch={message['epoch']}"
        assigned.resolve(cast(Assignment | None, await self._transport.persist(self._transport.get, path)))

    def _pause(self, run_id: str, epoch: int) -> None:
        if slot := self._executions.get(run_id, epoch):
            slot.execution.stop.signal("pause")

    def _hand_over(self) -> None:
        for slot in self._executions:
            slot.execution.stop.signal("handover")

    async def _park_idle_runs(self) -> None:
        while True:
            await asyncio.sleep(_IDLE_CHECK_SECONDS + len(self._executions) * _IDLE_CHECK_SECONDS_PER_RUN)
            with self._background.lock:
                self._executions.park_idle(len(self._executions) >= cast(int, self._declared["concurrency"]))

    async def _leave(self) -> None:
        try:
            await self._transport.post(f"{self._transport.worker_path}/leave", b"{}", _LEAVE_SECONDS)
        except PausepointError as error:
            self._transport.report(error)


async def _until(condition: Callable[[], bool], deadline: float) -> None:
    while not condition() and now() < deadline:
        await asyncio.sleep(0.005)
