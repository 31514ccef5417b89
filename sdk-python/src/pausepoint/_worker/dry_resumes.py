"""Dry resumes: loads each stored input as a real resume would, and tells the server whether that worked."""

import asyncio
from collections.abc import Mapping
from typing import cast
from urllib.parse import quote

from pausepoint._agent import Agent
from pausepoint._execution.inputs import migrate_input, open_input
from pausepoint._execution.requests import display_text
from pausepoint._wire import RestoreCheck
from pausepoint._worker.background import Background
from pausepoint._worker.transport import Transport, json_bytes

_MOST_WAITING = 10_000
_LOAD_SECONDS = 10
"""Shorter than the server waits, so that a migration that hangs is reported as a failure and not as silence."""


class DryResumes:
    def __init__(self, background: Background, transport: Transport, agents: Mapping[str, Agent]) -> None:
        self._background = background
        self._transport = transport
        self._agents = agents
        self._waiting: dict[str, None] = {}

    def add(self, check_ids: list[str]) -> None:
        was_idle = not self._waiting
        self._waiting |= dict.fromkeys(check_ids[: _MOST_WAITING - len(self._waiting)])
        if was_idle:
            self._background.start(self._answer_all())

    async def _answer_all(self) -> None:
        """One at a time, to use little memory."""
        while self._waiting:
            check_id = next(iter(self._waiting))
            # The server asks again only on a new connection, so a check that is dropped leaves its drill inconclusive.
            await self._transport.persist(self._answer, check_id)
            del self._waiting[check_id]

    async def _answer(self, check_id: str) -> None:
        path = f"{self._transport.worker_path}/restore-checks/{quote(check_id)}"
        check = cast(RestoreCheck, await self._transport.get(path))
        try:
            problem = await asyncio.wait_for(asyncio.to_thread(self._problem_with, check), _LOAD_SECONDS)
        except asyncio.TimeoutError:
            problem = f"Loading the input took over {_LOAD_SECONDS} s."
        verdict = {"loaded": True} if problem is None else {"loaded": False, "message": display_text(problem)}
        await self._transport.post(path, json_bytes(verdict))

    def _problem_with(self, check: RestoreCheck) -> str | None:
        agent = self._agents.get(check["agent"])
        if agent is None:
            return "This worker does not run the agent."
        try:
            open_input(agent, migrate_input(agent, check["state"], check["version"]))
        except Exception as error:
            return str(error)
        return None
