"""Checks that an agent ends in the same way wherever it is interrupted. docs/testing.md is the manual."""

import asyncio
import contextlib
import copy
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from typing import cast

from pausepoint._agent import Agent
from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.http_hooks import watch_requests
from pausepoint._execution.tracking import follow_threads
from pausepoint._execution.untracked import checked_hosts
from pausepoint._testing.simulation import Plan, Scenario, Simulation
from pausepoint._testing.trial import Finding, SeenEffect, Trial
from pausepoint._time import Duration, seconds_of
from pausepoint._values import encode
from pausepoint._worker.background import Background
from pausepoint._worker.worker import agents_by_name

__all__ = ["ResumeError", "ResumeReport", "check_resume", "check_resume_async"]

_Source = Agent | Callable[[], Agent | Awaitable[Agent]]
_TRIAL_SECONDS = 30


class ResumeError(AssertionError):
    """A trial went wrong. `code` says how, and the message says where."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True, kw_only=True)
class ResumeReport:
    result: object
    effects: list[SeenEffect]
    """Those of the undisturbed run. Each has an `agent`, a `name` and `details`."""
    pauses: int
    """How many trials had a pause."""
    crashes: int
    warnings: list[str]
    """What a server would warn of, though no trial ended differently."""


def check_resume(
    agent: _Source,
    *,
    input: object = None,
    reset: Callable[[], object] | None = None,
    probe: Callable[[], object] | None = None,
    children: Iterable[_Source] = (),
    messages: Iterable[object] = (),
    ignore_hosts: Iterable[str] = (),
    timeout: Duration = _TRIAL_SECONDS,
) -> ResumeReport:
    """Runs the agent undisturbed, and then with a pause and with a crash at each of its operations, with no server.

    It raises ResumeError at the first trial that ends differently. If you pass a function that makes the agent, it is
    called again after each pause and crash, as a new process would call it.

    `reset()` puts the outside world back before each trial, and `probe()` reads it afterwards. `children` are the
    agents that it spawns, and `messages` the bodies in its inbox. `ignore_hosts` is as for a worker, and `timeout` is
    for each trial.
    """
    __tracebackhide__ = True
    if _has_running_loop():
        raise RuntimeError("check_resume runs an event loop of its own. In an async test, await check_resume_async")
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        checking = check_resume_async(
            agent,
            input=input,
            reset=reset,
            probe=probe,
            children=children,
            messages=messages,
            ignore_hosts=ignore_hosts,
            timeout=timeout,
        )
        try:
            return loop.run_until_complete(checking)
        finally:
            loop.run_until_complete(_wind_up())


async def check_resume_async(
    agent: _Source,
    *,
    input: object = None,
    reset: Callable[[], object] | None = None,
    probe: Callable[[], object] | None = None,
    children: Iterable[_Source] = (),
    messages: Iterable[object] = (),
    ignore_hosts: Iterable[str] = (),
    timeout: Duration = _TRIAL_SECONDS,
) -> ResumeReport:
    """`check_resume` for an async test. Async agents run on that test's event loop."""
    __tracebackhide__ = True
    if not isinstance(children, Iterable) or not isinstance(messages, Iterable) or isinstance(messages, str | dict):
        raise TypeError("children and messages must be lists")
    sources = [agent, *children]
    perform = LoopCaller.current().perform

    async def load_agents() -> dict[str, Agent]:
        return agents_by_name([cast(Agent, await perform(each)) if callable(each) else each for each in sources])

    scenario = Scenario(
        load_agents=load_agents,
        input=encode(input, path="input"),
        messages=[encode(body, path=f"messages[{index}]") for index, body in enumerate(messages)],
        ignore_hosts=checked_hosts(ignore_hosts),
        timeout=seconds_of("timeout", timeout),
    )

    async def run_trial(plan: Plan | None) -> Trial:
        if reset:
            await perform(reset)
        simulation = Simulation(scenario, background, plan)
        root = await simulation.run()
        # A probe may well give the very list that the next reset empties.
        return Trial(simulation, root, copy.deepcopy(await perform(probe)) if probe else None)

    follow_threads()
    watch_requests()
    with contextlib.closing(Background()) as background:
        return await _compare_trials(run_trial)


async def _compare_trials(run_trial: Callable[[Plan | None], Awaitable[Trial]]) -> ResumeReport:
    __tracebackhide__ = True
    first = await run_trial(None)
    if finding := first.fault():
        raise _error("Undisturbed", finding, first)
    second = await run_trial(None)
    if finding := second.fault() or second.difference_from(first):
        when = "On a second undisturbed run (does it use the time or random numbers, or is `reset` missing?)"
        raise _error(when, replace(finding, code="not_repeatable"), second)

    tried: list[str] = []
    warnings = dict.fromkeys(first.warnings)
    for plan in [Plan(point, each) for point in first.simulation.points for each in point.disturbances]:
        trial = await run_trial(plan)
        kind, point = "pause" if plan.disturbance == "pause" else "crash", trial.simulation.disturbed_at
        if finding := (
            trial.fault()
            or trial.difference_from(first)
            or trial.changed_key(first, second)
            or trial.changed_chunks(first, second)
        ):
            raise _error(f"After a {kind} {(point or plan.point).where}", finding, trial)
        warnings |= dict.fromkeys(trial.warnings)
        if point:
            tried.append(kind)
    return ResumeReport(
        result=first.result,
        effects=first.effects,
        pauses=tried.count("pause"),
        crashes=tried.count("crash"),
        warnings=list(warnings),
    )


def _error(when: str, finding: Finding, trial: Trial) -> ResumeError:
    return ResumeError(finding.code, "\n  ".join([f"{when}, {finding.message}", *trial.warnings]))


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


async def _wind_up() -> None:
    """As `asyncio.run` does, but that would wait for ever for an agent which catches every cancellation."""
    if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=1)
    await asyncio.get_running_loop().shutdown_asyncgens()
