"""Sends what a run emits, and drops what an earlier execution has stored.

A chunk that is emitted inside an operation needs only the operation's key, because a replay does not run a journalled
operation. Code outside operations does run again. Its chunks are known by their cause, which is the operation that the
function is reacting to or else the function's start, and by their count within that cause.
"""

import logging
from collections import Counter

from pausepoint._errors import PausepointError
from pausepoint._execution.env import Env
from pausepoint._execution.journal import Journal
from pausepoint._limits import LEAST_CHUNK_BYTES, STREAM_BYTES, UNSENT_CHUNK_BYTES
from pausepoint._wire import Answer, Stream, present


class Chunks:
    def __init__(self, env: Env, stream: Stream | None) -> None:
        self._env = env
        self._stream = stream
        self._stored_at_start = stream["emitted"] if stream else 0
        self._stored: dict[str | None, int] = {}
        self._emitted: Counter[str | None] = Counter()
        self._bytes = stream["bytes"] if stream else 0
        self._unanswered_bytes = 0
        self._has_warned = False

    def begin_step(self, journal: Journal) -> None:
        """Only an execution's first step can have been run before."""
        self._stored = {entry["key"]: entry["emitted"] for entry in journal.settled if "emitted" in entry}
        self._stored[None], self._stored_at_start = self._stored_at_start, 0
        self._emitted.clear()

    def emit_inside(self, key: str, encoded: str) -> None:
        self._send(encoded, key, None)

    def emit_after(self, cause: str | None, encoded: str) -> None:
        # A chunk is counted even if it is then refused, so that those after it have the same count in every replay.
        self._emitted[cause] += 1
        if self._emitted[cause] > self._stored.get(cause, 0):
            self._send(encoded, cause, self._emitted[cause])

    def _send(self, encoded: str, key: str | None, emitted: int | None) -> None:
        if self._stream is None:
            if not self._has_warned:
                why = "the server is of version 0.1.0, or its upgrade from that version has not been finished"
                self._env.log_soon(logging.WARNING, self._env.run_id, f"its chunks are dropped, because {why}")
            self._has_warned = True
            return
        size = max(len(encoded.encode()), LEAST_CHUNK_BYTES)
        if self._bytes + size > STREAM_BYTES:
            raise PausepointError("stream_full", f"A run may emit {STREAM_BYTES} bytes in all")
        if self._unanswered_bytes + size > UNSENT_CHUNK_BYTES:
            message = f"The run has emitted {UNSENT_CHUNK_BYTES} bytes that the server has yet to store"
            raise PausepointError("stream_backlog", message)
        self._bytes += size
        self._unanswered_bytes += size

        def stored(_: Answer) -> None:
            self._unanswered_bytes -= size

        self._env.send(present(type="chunks", key=key, emitted=emitted, values=[encoded]), stored)
