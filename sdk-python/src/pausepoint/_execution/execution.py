"""One worker's work on one run under one epoch.

It begins with the assignment, and ends with the item that says why the run stopped, failed or completed. Each resume,
retry or move to another worker is a new execution.
"""

import functools
import logging

from pausepoint._context import Context, SyncContext
from pausepoint._execution.branches import Branches
from pausepoint._execution.changes import Changes
from pausepoint._execution.chunks import Chunks
from pausepoint._execution.drain import Drain, WaitingOn
from pausepoint._execution.env import Env, Link, OnAnswer, WorkerEnv, ignore
from pausepoint._execution.inputs import migrate_input, open_input
from pausepoint._execution.journal import Journal
from pausepoint._execution.promise import Promise
from pausepoint._execution.step import Step
from pausepoint._execution.step_end import Continued, Done, Failed, summary_of
from pausepoint._execution.stop import Stop
from pausepoint._execution.untracked import WriteWatch
from pausepoint._time import ms_since, now
from pausepoint._wire import Answer, Assignment, Item, Note, present

_log = logging.getLogger("pausepoint")

_MOST_WARNINGS = 100


class Execution:
    def __init__(self, run_id: str, epoch: int, worker: WorkerEnv, link: Link) -> None:
        self.run_id = run_id
        self.epoch = epoch
        self.stop = Stop(self._stop_changed)
        self._worker = worker
        self._link = link
        self._changes = Changes(worker.lock, worker.loop)
        self._branches = Branches(worker.lock, self._changes)
        self._drain = Drain(self.stop, worker.after, self._waiting_on, self.note, self._warn)
        self._step: Step | None = None
        self._step_number = 0
        self._warned: set[tuple[str, str]] = set()
        self._unanswered = 0
        self.is_over = False
        """Set once the last item has been sent."""

    @property
    def has_stopped(self) -> bool:
        """Whether the server may take it that none of its code is running."""
        return self.is_over or bool(self.stop.revoked)

    async def run(self, assigned: Promise[Assignment | None]) -> None:
        """Returns once every item has been answered. The promise gives None if the run is no longer this worker's."""
        assigned.then(self._notify)
        await self._changes.until(lambda: assigned.is_done or self.stop.is_requested)
        ending = None
        if not self.stop.is_requested and assigned.value:
            ending = await self._execute(assigned.value)
        elif not self.stop.is_requested:
            with self._worker.lock:
                self.stop.revoke("lost")
        if not ending or ending["type"] != "done":
            await self._let_go()
        with self._worker.lock:
            self._send(ending or self.stop.blocked or self._stopped(), ignore)
            self.is_over = True
        await self._changes.until(lambda: not self._unanswered)
        with self._worker.lock:
            self._drain.close()

    async def until_quiet(self) -> None:
        """`run` does not wait for the code of a run that has been revoked. Once it has returned, this does."""
        await self._changes.until(self._is_quiet)

    def poke(self) -> None:
        """Makes receives and joins ask the server again, because a message may have come or a child ended."""
        if self._step:
            self._step.waits.poke()

    def idleness(self) -> tuple[float, float] | None:
        """If the run does nothing but wait: for how many seconds it has, and how many are left until its next timer."""
        step = None if self.stop.is_requested else self._step
        next_timer = step.waits.next_timer_if_idle() if step else None
        return None if step is None or next_timer is None else (now() - step.operations.active_at, next_timer)

    def note(self, note: Note) -> None:
        self._link.note({**note, "runId": self.run_id, "epoch": self.epoch})

    def warn_if_unwinding(self, subject: str) -> None:
        """Call it in the task or thread that does the work."""
        if self._step and self._step.operations.is_unwinding_here():
            self._warn("work_while_unwinding", subject)

    async def _execute(self, assignment: Assignment) -> Item | None:
        """Gives the `done` or `step_failed` item, or None if the execution was stopped first."""
        env = self._env_of(assignment)
        agent, start = env.agent, assignment["from"]
        journal = Journal(assignment["journal"], assignment["unknownEffects"])
        chunks = Chunks(env, assignment.get("stream"))
        failures = assignment["failures"]
        self._step_number = assignment["step"]
        try:
            state = start["input"] if "input" in start else migrate_input(agent, start["state"], start["version"])
            is_from_outside = assignment["step"] == 0 and "parentRunId" not in assignment
            given = open_input(agent, state, is_from_outside=is_from_outside)
        except Exception as error:
            if "input" in start:
                return Failed(summary_of(error)).item(agent._retry, failures + 1)
            with env.lock:
                self.stop.block("checkpoint_invalid", str(error))
            return None
        if start.get("version") != agent.version:
            await self._checkpoint(env, "init" if "input" in start else "migration", Continued(state))
            journal = journal if "input" in start or journal.has_effects else Journal()

        while True:
            with env.lock:
                if self.stop.is_requested:
                    return None
                step = self._step = Step(env, journal, chunks)
            arguments = (given, Context(step) if agent._is_async else SyncContext(step))
            end = await step.run(functools.partial(agent.function, *arguments[: len(agent._parameters)]))
            if step.operations.log.has_progressed:
                failures = 0
            if isinstance(end, Continued):
                try:
                    given = open_input(agent, end.input)
                except Exception as error:
                    end = Failed(summary_of(error))
            if isinstance(end, Failed):
                _log.warning("Run %s of %s raised:\n%s", self.run_id, agent.name, end.error["stack"].rstrip())
                return end.item(agent._retry, failures + 1)
            if not isinstance(end, Continued):
                return {"type": "done", "result": end.result} if isinstance(end, Done) else None
            journal, failures = Journal(), 0
            await self._checkpoint(env, "step", end)

    def _env_of(self, assignment: Assignment) -> Env:
        return Env(
            **vars(self._worker),
            run_id=self.run_id,
            is_drill=assignment["isDrill"],
            agent=self._worker.agents[assignment["agent"]],
            link=self._link,
            stop=self.stop,
            changes=self._changes,
            branches=self._branches,
            watch=WriteWatch(self, self._worker.lock, self._worker.ignore_hosts),
            send=self._send,
            warn=self._warn,
        )

    async def _checkpoint(self, env: Env, cause: str, continued: Continued) -> None:
        """The next step may begin before the commit, because its effects and children commit behind this."""
        unread = continued.unread_message_ids or None
        item = present(
            type="checkpoint", cause=cause, state=continued.input, version=env.agent.version, unreadMessageIds=unread
        )
        with env.lock:
            self._send(item, ignore)
            # Messages that return to the inbox must be back there before the next step looks.
            if cause == "step" and not unread and self._link.can_send_ahead:
                return
        await self._changes.until(lambda: not self._unanswered)

    async def _let_go(self) -> None:
        """Waits until none of the agent's code is running. A thread cannot be cancelled, so that may take long."""
        branches = self._branches
        while True:
            await self._changes.until(
                lambda: self.stop.revoked or (not branches.is_cancelling and (branches.tasks or self._is_quiet()))
            )
            with self._worker.lock:
                branches.cancel(branches.tasks)
                if self.stop.revoked or self._is_quiet():
                    return

    def _is_quiet(self) -> bool:
        step = self._step
        return not self._branches and not (step and (step.calls.running or step.effects.in_flight))

    def _stopped(self) -> Item:
        calls = self._step.calls if self._step else None
        self._drain.drain_ms = ms_since(self.stop.signalled_at)
        return present(
            type="stopped",
            cause=self.stop.cause or "handover",
            abortedCalls=calls.aborted if calls else 0,
            abortedCallMs=calls.aborted_ms if calls else 0,
            waitedOn=self._drain.waited_on,
            sinceSignalMs=self._drain.drain_ms,
            drainMs=self._drain.drain_ms,
        )

    def _send(self, item: Item, on_answer: OnAnswer) -> None:
        if self.is_over or (self.stop.revoked and item["type"] != "effect_ended"):
            on_answer({"type": "revoked", "reason": self.stop.revoked or "lost"})
            return

        def answered(answer: Answer) -> None:
            self._unanswered -= 1
            if answer["type"] == "held":
                self.stop.signal("pause")
            elif answer["type"] == "revoked":
                self.stop.revoke(answer["reason"])
            elif answer["type"] == "refused" and not self.stop.revoked:
                self._worker.log_soon(logging.ERROR, self.run_id, f"the server refused a write: {answer['message']}")
                self.stop.revoke("lost")
            on_answer(answer)
            self._changes.notify()

        self._unanswered += 1
        self._link.send(item, answered)

    def _waiting_on(self) -> WaitingOn:
        step = self._step
        if self.is_over:
            return "checkpoint"
        if step and step.effects.in_flight:
            return "effects"
        if step and step.calls.running:
            return "calls"
        is_unwinding = step and not step.has_returned and step.operations.root in step.operations.told
        if is_unwinding or self._branches.is_cancelling:
            return "clean_up"
        return "checkpoint" if self._unanswered and not self._branches else "untracked_code"

    def _stop_changed(self) -> None:
        self._link.hurry()
        self._drain.begin()
        if self._step:
            self._step.interrupt()
        self._changes.notify()

    def _notify(self) -> None:
        with self._worker.lock:
            self._changes.notify()

    def _warn(self, code: str, subject: str) -> None:
        if (code, subject) not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add((code, subject))
            self.note({"type": "warning", "code": code, "step": self._step_number, "subject": subject})
