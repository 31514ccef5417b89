"""An attached run: its heartbeat, its questions to the gate, and the reports that it owes.

All of that happens in a thread of its own, so an effect that blocks its event loop or its thread stays admitted, and
the run stays alive. Its methods may be called from any thread.
"""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

import httpx

from pausepoint._attach.passage import Passage
from pausepoint._attach.reports import NOT_BEGUN, Report
from pausepoint._attach.session import EffectRef, Session
from pausepoint._client.api import Api
from pausepoint._client.transports import AsyncTransport
from pausepoint._errors import EffectRejectedError, PausepointError
from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.promise import Promise
from pausepoint._fields import Fields
from pausepoint._server import Server, is_transient
from pausepoint._time import backoff, ms_of, now
from pausepoint._worker.background import Background

_Answer = TypeVar("_Answer")
_log = logging.getLogger("pausepoint")

# Both are short, so that the effect of a process that has died soon becomes unknown, and its run soon ends.
_ADMISSION_SECONDS = 15.0
_IDLE_SECONDS = 60.0
_RENEWALS_PER_TERM = 5
# A question that is dropped could still be admitted, so a wait is made of short ones, each heard to its end.
_ONE_WAIT_MS = 1000
_LAST_REPORTS_SECONDS = 30.0
# The server takes one run's requests in turn, so more at once would only put questions ahead of the reports that a
# pause waits for.
_QUESTIONS_AT_ONCE = 4
_WAITS_AT_ONCE = 8
_MOST_UNSENT_CALLS = 1000


class AttachedRun:
    def __init__(self, server: Server, agent: str, labels: Mapping[str, str]) -> None:
        self.agent = agent
        self.opened = Promise[Exception | None]()
        """Gives the error, if the run could not be opened."""
        self.closed = Promise[None]()
        self.is_closing = False
        self._http = server.async_client()
        self._api = Api(server, AsyncTransport(self._http))
        self._session = Session(self._api, agent, labels, _IDLE_SECONDS)
        self._closing = asyncio.Event()
        self._questions = asyncio.Semaphore(_QUESTIONS_AT_ONCE)
        self._waits = asyncio.Semaphore(_WAITS_AT_ONCE)
        self._effects: set[asyncio.Task[object]] = set()
        self._performing: set[Passage] = set()
        self._reports: set[asyncio.Task[object]] = set()
        self._calls: set[asyncio.Task[object]] = set()
        self._is_out_of_reach = False
        self._background = Background()
        self._background.post(lambda: self._background.start(self._live()))

    @property
    def run_id(self) -> str | None:
        return self._session.run_id

    def ask(self, passage: Passage) -> bool:
        """Gives False if the run is closing."""
        return self._hand_over(self._effects, lambda: self._see_through(passage))

    def report_late(self, effect: EffectRef, end: Report) -> None:
        self._hand_over(self._reports, lambda: self._report(effect, end))

    def record_call(self, call: Report) -> None:
        if len(self._calls) < _MOST_UNSENT_CALLS:
            self._hand_over(self._calls, lambda: self._record_call(call))

    def close(self) -> None:
        """Refuses the effects that are held, sees the admitted ones to their ends, ends the run, and gives `closed`."""
        with self._background.lock:
            self.is_closing = True
            self._background.post(self._closing.set)

    def detached(self) -> PausepointError:
        return PausepointError("detached", f'The effect was not performed, because attach("{self.agent}") has ended')

    def _hand_over(self, tasks: set[asyncio.Task[object]], work: Callable[[], Coroutine[object, None, None]]) -> bool:
        with self._background.lock:
            if not self.is_closing:
                self._background.post(lambda: self._start(tasks, work()))
            return not self.is_closing

    def _start(self, tasks: set[asyncio.Task[object]], work: Coroutine[object, None, None]) -> None:
        task = self._background.start(work)
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    async def _live(self) -> None:
        try:
            async with self._http:
                await self._api.retrying(self._session.open)
                self.opened.resolve(None)
                while not await self._closes_within(_IDLE_SECONDS / _RENEWALS_PER_TERM):
                    # A refusal reaches the program with its next effect.
                    with suppress(PausepointError):
                        await self._session.open()
                await self._wind_up()
        except Exception as error:
            if self.opened.is_done:
                raise
            self.opened.resolve(error)
        finally:
            self.close()
            self._background.close()
            self.closed.resolve(None)

    async def _wind_up(self) -> None:
        deadline = now() + _LAST_REPORTS_SECONDS
        while (unfinished := self._effects | self._reports | self._calls) and now() < deadline:
            await asyncio.wait(unfinished, timeout=0.1)
            if self._performing:
                deadline = now() + _LAST_REPORTS_SECONDS
        if unfinished:
            _log.warning('attach("%s") ends with reports unsent. Their effects will show as unknown.', self.agent)
        # An HTTP library can lose a cancellation that comes just as a connection is made.
        while unfinished := self._effects | self._reports | self._calls:
            for task in unfinished:
                task.cancel()
            await asyncio.wait(unfinished, timeout=0.1)
        try:
            await self._session.end()
        except PausepointError as error:
            _log.warning('attach("%s") could not end its run. %s', self.agent, error)

    async def _see_through(self, passage: Passage) -> None:
        try:
            effect = await self._admit(passage)
        except BaseException as error:
            passage.answer.resolve(error if isinstance(error, Exception) else self.detached())
            return
        passage.answer.resolve(effect)
        if effect is None:
            return
        self._performing.add(passage)
        renewing = self._background.start(self._keep_admitted(effect, passage))
        try:
            self._start(self._reports, self._report(effect, await LoopCaller.current().wait(passage.ended)))
        finally:
            self._performing.discard(passage)
            renewing.cancel()
            await asyncio.wait([renewing])

    async def _admit(self, passage: Passage) -> EffectRef | None:
        """Gives None for a held effect that does not wait."""
        key, held_for = passage.key, None
        while True:
            asked_at = now()
            effect, answer = await self._decision(passage, key, 0 if held_for is None else _ONE_WAIT_MS)
            decision, reason = answer.need("decision", str), answer.get("reason", str) or ""
            if decision == "admitted" and not passage.answer.is_done:
                passage.begin_by = _begin_by(asked_at)
                if not passage.may_begin:
                    await self._renew(effect, passage)
                return effect
            if decision == "rejected":
                if await self._through_outage(partial(self._session.is_killed, effect.run_id)):
                    raise PausepointError("run_killed", f"The effect was not performed. {reason}")
                raise EffectRejectedError(f"An operator rejected this effect: {reason}", reason=reason)
            if decision == "duplicate" and answer.get("status", str) == "succeeded":
                raise PausepointError("already_performed", f"The effect was not performed again. {reason}")
            if decision == "held":
                if not passage.waits:
                    return None
                if reason != held_for:
                    _log.warning('"%s" waits at the gate. %s', passage.question["name"], reason)
                held_for = reason
            else:
                # The admission came too late, or its answer was lost for longer than it lasted.
                await self._report(effect, NOT_BEGUN)
                key = str(uuid.uuid4())
            if self._is_given_up(passage):
                raise self.detached()

    async def _decision(self, passage: Passage, key: str, wait_ms: int) -> tuple[EffectRef, Fields]:
        # Until the gate knows that an effect's outcome is unknown, it would admit a repeat.
        earlier_reports = set(self._reports)
        while earlier_reports:
            _, earlier_reports = await asyncio.wait(earlier_reports, timeout=1)
            if earlier_reports and self._is_given_up(passage):
                raise self.detached()

        question = {**passage.question, "key": key, "waitMs": wait_ms, "timeoutMs": ms_of(_ADMISSION_SECONDS)}
        request_key = str(uuid.uuid4())
        may_have_arrived = False

        async def ask() -> tuple[EffectRef, Fields]:
            nonlocal may_have_arrived
            async with self._waits if wait_ms else self._questions:
                # An answer that nobody waits for may still be an admission, which must be handed back.
                if not may_have_arrived and (passage.ended.is_done or (wait_ms and self._closing.is_set())):
                    raise self.detached()
                try:
                    return await self._session.ask(question, request_key)
                except PausepointError as error:
                    may_have_arrived |= not isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout)
                    if self._closing.is_set():
                        passage.answer.resolve(self.detached())
                        passage.ended.resolve(NOT_BEGUN)
                    raise

        return await self._through_outage(ask)

    def _is_given_up(self, passage: Passage) -> bool:
        return passage.ended.is_done or self._closing.is_set()

    async def _keep_admitted(self, effect: EffectRef, passage: Passage) -> None:
        while passage.begin_by and not passage.ended.is_done:
            await asyncio.sleep(_ADMISSION_SECONDS / _RENEWALS_PER_TERM)
            await self._renew(effect, passage)

    async def _renew(self, effect: EffectRef, passage: Passage) -> None:
        asked_at = now()
        with suppress(PausepointError):
            is_in_force = await self._session.extend(effect, _ADMISSION_SECONDS)
            passage.begin_by = _begin_by(asked_at) if is_in_force else 0

    async def _report(self, effect: EffectRef, end: Report) -> None:
        try:
            await self._through_outage(lambda: self._session.report(effect, end))
        except PausepointError as error:
            _log.warning("Could not report the effect %s as %s. %s", effect.effect_id, end["outcome"], error)

    async def _record_call(self, call: Report) -> None:
        try:
            await self._through_outage(lambda: self._session.record_call(call))
        except PausepointError as error:
            _log.warning('Could not report the usage of "%s". %s', call["name"], error)

    async def _through_outage(self, send: Callable[[], Awaitable[_Answer]]) -> _Answer:
        failures = 0
        while True:
            try:
                answer = await send()
            except PausepointError as error:
                if not is_transient(error):
                    raise
                if not self._is_out_of_reach:
                    _log.warning('The effects of attach("%s") wait for the server. %s', self.agent, error)
                self._is_out_of_reach = True
            else:
                self._is_out_of_reach = False
                return answer
            failures += 1
            await asyncio.sleep(backoff(failures, 0.1, 2))

    async def _closes_within(self, seconds: float) -> bool:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._closing.wait(), seconds)
        return self._closing.is_set()


def _begin_by(asked_at: float) -> float:
    """An admission counts from the question, and must have time left for a renewal to arrive."""
    return asked_at + _ADMISSION_SECONDS / 2
