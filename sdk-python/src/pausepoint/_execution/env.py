"""What the parts of an execution share."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from pausepoint._agent import Agent
from pausepoint._execution.branches import Branches
from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.changes import Changes
from pausepoint._execution.stop import Stop
from pausepoint._execution.untracked import WriteWatch
from pausepoint._time import After
from pausepoint._wire import Answer, Item, Note

_log = logging.getLogger("pausepoint")

OnAnswer = Callable[[Answer], None]


class Link(Protocol):
    """An execution's connection to the server."""

    @property
    def can_send_ahead(self) -> bool:
        """Whether few items await an answer and none has failed, so that the function may get ahead of its commits."""

    def send(self, item: Item, on_answer: OnAnswer) -> None:
        """Answers come in the order of the items, with the lock held. The link does the retrying."""

    def hurry(self) -> None:
        """The execution is stopping, so its items no longer wait to share a request."""

    def note(self, note: Note) -> None: ...


@dataclass(frozen=True, kw_only=True)
class WorkerEnv:
    agents: Mapping[str, Agent]
    lock: threading.RLock
    loop: LoopCaller
    """Where async agents run."""
    after: After
    """Its callbacks hold the lock, and are on time even while the loop is blocked."""
    ignore_hosts: tuple[str, ...]

    def log_soon(self, level: int, run_id: str, message: str) -> None:
        """For code that holds the lock. A log's handler is the program's code, and may wait for one that uses `ctx`."""
        self.loop.post(lambda: _log.log(level, "Run %s: %s", run_id, message))


@dataclass(frozen=True, kw_only=True)
class Env(WorkerEnv):
    run_id: str
    is_drill: bool
    agent: Agent
    link: Link
    stop: Stop
    changes: Changes
    branches: Branches
    watch: WriteWatch
    send: Callable[[Item, OnAnswer], None]
    """Use this and not the link's own, because it acts on an answer that stops the run."""
    warn: Callable[[str, str], None]
    """Takes a warning's code and subject."""


def ignore(_: Answer) -> None:
    """For an item whose answer nothing waits for."""
