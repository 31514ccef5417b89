"""One request as a call of a run.

The function is given the head and the pieces of the response as soon as they are there, which in a replay is at once.
Only the end waits for the journal, and for its turn among the run's operations.
"""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

import httpx

from pausepoint._execution.callers import Caller, LoopCaller
from pausepoint._execution.calls import RunningCall
from pausepoint._execution.giving_up import given_up_after_seconds
from pausepoint._execution.keys import next_of_equals
from pausepoint._execution.operations import running_branch
from pausepoint._execution.promise import Promise
from pausepoint._execution.requests import usage_on_wire
from pausepoint._execution.step import Step
from pausepoint._http_client.asked import OPERATION_NAME, label_of, model_of
from pausepoint._http_client.download import Download
from pausepoint._http_client.network import Job
from pausepoint._http_client.recording import Head, Recording, has_failed, outcome_of, recording_in
from pausepoint._http_client.relay import Send
from pausepoint._http_client.stored_body import pieces_of
from pausepoint._time import now
from pausepoint._values import decode_error

_READER_IDLE_SECONDS = 0.1


class Exchange:
    def __init__(
        self, step: Step, caller: Caller, request: httpx.Request, hashed: str, send: Send, broken: type[Exception]
    ) -> None:
        """`broken` is the library's error for a body that cannot be read to its end."""
        self._step = step
        self._operations = step.operations
        self._lock = step.env.lock
        self._caller = caller
        self._request = request
        self._hashed = hashed
        self._broken = broken
        self._download = Download(send, request, self._lock, self._wake)
        self._call: RunningCall | None = None
        self._recording: Recording | None = None
        """Known once nothing more will come."""
        self._pieces = self._download.body.pieces
        self._pieces_read = 0
        self._asked_at = now()
        self._news = Promise[None]()
        self._has_shown_head = False
        self._is_reader_busy = False
        """Whether it has asked for another operation since it last read."""
        self._is_over = False
        """Set once the function has been given the end, or has stopped waiting for it."""

    async def open(self) -> Head:
        await self._ask()
        with self._giving_up():
            if self._recording and isinstance(self._caller, LoopCaller):
                # The function's other tasks had the time of a request in which to deal with what came before.
                reacted = Promise[None]()
                self._caller.after_reaction(lambda: reacted.resolve(None))
                await self._caller.wait(reacted)
            while not (head := self._take_head()):
                if not await self._await_news(lambda: self._head is not None):
                    await self._fail()
        return head

    async def read(self) -> bytes | None:
        with self._giving_up():
            while await self._await_news(lambda: self._pieces_read < len(self._pieces)):
                if piece := self._take_piece():
                    return piece
            if not self._recording or "error" in self._recording or "piecesRead" in self._recording:
                await self._fail()
            await self._await_end()
        return None

    async def close(self) -> None:
        """Waits for the call's turn, because model clients close a stream at its last event and never read its end."""
        with self._lock:
            if self._is_over or not self._may_show:
                return
            if isinstance(handled := sys.exc_info()[1], asyncio.CancelledError):
                self._give_up(handled)
                return
            self._cut_short()
        await self._await_end()

    def refused_with(self, response: object) -> None:
        self._operations.failed_with(response, self._operation)

    @property
    def _head(self) -> Head | None:
        return self._recording.get("response") if self._recording else self._download.head

    @property
    def _may_show(self) -> bool:
        """A call may go on through its agent's grace period, but the function must learn nothing more of it."""
        delivered = self._operation.delivered
        if delivered.is_done:
            return delivered.value
        return not (self._step.env.stop.is_requested or self._operations.is_closed)

    async def _ask(self) -> None:
        while True:
            with self._lock:
                operation = self._operation = self._operations.ask("call", OPERATION_NAME, self._hashed, self._caller)
                given_up_after = given_up_after_seconds(operation)
                operation.is_delayed = operation.outcome is not None
            if given_up_after is None:
                break
            await self._step.giving_up.await_again(operation)
        operation.delivered.then(self._wake)
        if operation.outcome:
            self._replay()
        elif operation.is_new:
            self._send()

    def _send(self) -> None:
        calls = self._step.calls
        self._model = model_of(self._request)
        with self._lock:
            call = calls.start(self._operation, self._model or label_of(self._request), lambda: job.abort())
            if call is None:
                return
            self._call = call
            job = Job(self._download.run)

        def ended() -> None:
            error = job.ended.value.error
            try:
                with self._lock:
                    if not isinstance(error, asyncio.CancelledError):
                        self._journal({}, error)
            finally:
                calls.finish(call)

        job.ended.then(ended)

    def _replay(self) -> None:
        recording = recording_in(self._operation.outcome or {}) or {}
        if response := recording.get("response"):
            self._pieces = pieces_of(response["body"])[: recording.get("piecesRead")]
        with self._lock:
            self._recording = recording
            if self._recording and has_failed(self._recording):
                self._operations.replay.expect_after_backoff(next_of_equals(self._operation.key))
            self._hold_turn()

    def _journal(self, more: Recording, error: BaseException | None = None) -> None:
        if self._call is None or self._call.has_ended or self._recording is not None:
            return
        recording, usage = self._download.finish(error)
        self._recording = recording | more
        self._hold_turn()
        self._step.calls.end(self._call, outcome_of(self._recording), usage=usage_on_wire(usage), model=self._model)
        self._wake()

    def _cut_short(self) -> None:
        if self._call and self._recording is None:
            self._journal({"piecesRead": self._pieces_read})
            self._call.abort()

    def _hold_turn(self) -> None:
        """Later outcomes wait while the function reads on, so that its races have the same winners in a replay.

        They wait no longer once it has stopped reading, because it may be waiting for one of them.
        """
        pieces_read = self._pieces_read

        def check() -> None:
            if self._operation.is_delayed and self._pieces_read > pieces_read:
                self._hold_turn()
            elif self._operation.is_delayed:
                self._release_turn()

        self._operation.is_delayed = not (self._is_over or self._is_reader_busy)
        self._step.env.after(_READER_IDLE_SECONDS, check)

    def _release_turn(self) -> None:
        self._operation.is_delayed = False
        self._operations.replay.advance()

    def _take_head(self) -> Head | None:
        with self._lock:
            if not (self._head and self._may_show):
                return None
            if self._operation.outcome is None:
                self._operations.previews.begin(self._operation, self._cut_short)
            self._show()
            self._has_shown_head = True
            return self._head

    def _take_piece(self) -> bytes | None:
        with self._lock:
            if not self._may_show:
                return None
            self._show()
            self._pieces_read += 1
            return self._pieces[self._pieces_read - 1]

    def _show(self) -> None:
        self._operations.cause = self._operation.key
        self._is_reader_busy = False
        self._operations.on_next_ask[running_branch()] = self._reader_turned_away

    def _reader_turned_away(self) -> None:
        self._is_reader_busy = True
        if self._operation.is_delayed:
            self._release_turn()

    def _wake(self) -> None:
        self._news.resolve(None)

    async def _await_news(self, has_come: Callable[[], bool]) -> bool:
        """Gives False if it never will. It yields in any case, so that a replay does not keep the loop to itself."""
        while True:
            with self._lock:
                news = self._news = Promise[None]()
                is_there = has_come()
                if not self._may_show or (not is_there and (self._recording is not None or self._operation.outcome)):
                    return False
                if is_there:
                    news.resolve(None)
            await self._caller.wait(news)
            if is_there:
                return True

    async def _await_end(self) -> None:
        """It raises CancelledError if the function must unwind."""
        with self._lock:
            self._operations.on_next_ask.pop(running_branch(), None)
            self._release_turn()
        try:
            await self._step.giving_up.outcome(self._operation)
        finally:
            self._is_over = True

    async def _fail(self) -> NoReturn:
        await self._await_end()
        if not self._recording:
            await self._operations.decoded(self._operation, self._operation.outcome or {}, self._caller)
        if self._recording and "error" in self._recording:
            error = decode_error(self._recording["error"])
        else:
            error = self._broken("The journal has no more of this response, because the agent read no further before")
        raise self._operations.failed_with(error, self._operation)

    @contextlib.contextmanager
    def _giving_up(self) -> Iterator[None]:
        """Journals that the function cancelled its wait, so that a replay does too."""
        try:
            yield
        except asyncio.CancelledError as cancelled:
            with self._lock:
                self._give_up(cancelled)
            raise

    def _give_up(self, cancelled: BaseException) -> None:
        if self._is_over:
            return
        self._is_over = True
        self._operations.on_next_ask.pop(running_branch(), None)
        self._operations.replay.forget(self._operation)
        if not self._may_show:
            return
        if self._call and not (self._has_shown_head or self._call.has_ended):
            self._step.calls.give_up(self._call, cancelled)
            self._call.abort()
        else:
            self._cut_short()
            self._operations.failed_with(cancelled, self._operation)
            self._step.giving_up.journal(self._operation, cancelled, self._asked_at)
        self._release_turn()
