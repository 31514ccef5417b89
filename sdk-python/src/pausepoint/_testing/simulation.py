"""One trial: a run and its descendants, from start to end, through the worker's own executions."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from pausepoint._agent import Agent
from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.env import WorkerEnv
from pausepoint._execution.promise import Promise
from pausepoint._testing.clock import SkippingClock
from pausepoint._testing.memory_link import MemoryLink
from pausepoint._testing.memory_run import MemoryRun
from pausepoint._testing.memory_step import SentItem, stable_id
from pausepoint._testing.points import Disturbance, Point, disturbances_at, moment_of
from pausepoint._time import now
from pausepoint._wire import Assignment, Note
from pausepoint._worker.background import Background

_LOOK_EVERY_SECONDS = 0.002
_IDLE_LOOKS_TO_SKIP = 3
"""A branch that has just been given a result may be about to ask for more than a wait."""
_CLEAN_UP_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class Scenario:
    load_agents: Callable[[], Awaitable[Mapping[str, Agent]]]
    """Gives the agent under test first. It is called once for each simulated process."""
    input: str
    messages: list[str]
    ignore_hosts: tuple[str, ...]
    timeout: float


@dataclass(frozen=True)
class Plan:
    point: Point
    disturbance: Disturbance


class Simulation:
    def __init__(self, scenario: Scenario, background: Background, plan: Plan | None) -> None:
        self.points: list[Point] = []
        self.disturbed_at: Point | None = None
        """It may differ from the plan's point when branches race."""
        self.problem: str | None = None
        """Why the trial could not go on, other than through a run's own end."""
        self._scenario = scenario
        self._background = background
        self._plan = plan
        self._clock = SkippingClock(background.after)
        self._links: list[MemoryLink] = []
        self._executing: dict[MemoryRun, MemoryLink] = {}
        self._tasks: dict[MemoryRun, asyncio.Task[None]] = {}
        self._points_seen: Counter[MemoryRun] = Counter()
        self._is_over = False

    @property
    def notes(self) -> list[Note]:
        return [note for link in self._links for note in link.notes]

    async def run(self) -> MemoryRun:
        scenario = self._scenario
        agents = await scenario.load_agents()
        root = MemoryRun(stable_id("run"), next(iter(agents)), scenario.input, scenario.messages, self._clock.now)
        try:
            await self._supervise(root, agents)
        finally:
            await self._kill_the_rest()
        return root

    async def _supervise(self, root: MemoryRun, agents: Mapping[str, Agent]) -> None:
        deadline = now() + self._scenario.timeout
        idle_looks = 0
        while not self.problem:
            with self._background.lock:
                runs = root.family()
                for run in runs:
                    if run not in self._tasks:
                        self._tasks[run] = asyncio.create_task(self._run_to_end(run, agents))
                active = {run: task for run, task in self._tasks.items() if not task.done()}
                if not active or any(run.ending and run.ending["type"] == "blocked" for run in runs):
                    return
                is_idle = all(run in self._executing and self._executing[run].execution.idleness() for run in active)
                idle_looks = idle_looks + 1 if is_idle else 0
                if now() > deadline:
                    self.problem = self._why_unfinished(is_idle)
                elif idle_looks >= _IDLE_LOOKS_TO_SKIP:
                    idle_looks = 0
                    self._clock.skip()
            ended, _ = await asyncio.wait(active.values(), timeout=_LOOK_EVERY_SECONDS)
            for task in ended:
                task.result()

    def _why_unfinished(self, is_idle: bool) -> str:
        after = f"after {self._scenario.timeout:g} s (see timeout)"
        if any(link.execution.stop.is_requested for link in self._executing.values()):
            return f"it had not stopped {after}. Does it catch CancelledError and go on, or leave a thread running?"
        if is_idle:
            return f"it was still waiting {after}, perhaps for a message that never comes (see messages)"
        return f"it had not finished {after}"

    async def _run_to_end(self, run: MemoryRun, agents: Mapping[str, Agent]) -> None:
        """Executes one run, again after each pause, crash or retry."""
        while not run.ending and not self._is_over:
            if run.agent not in agents:
                self.problem = f'it spawns "{run.agent}", which is not among the children'
                return
            link = await self._execute(run, agents)
            if not run.ending and (link.is_cut or run.is_held):
                agents = await self._scenario.load_agents()
        with self._background.lock:
            for parent, link in self._executing.items():
                if run.id in parent.children:
                    link.execution.poke()

    async def _execute(self, run: MemoryRun, agents: Mapping[str, Agent]) -> MemoryLink:
        background = self._background
        env = WorkerEnv(
            agents=agents,
            lock=background.lock,
            loop=LoopCaller.current(),
            after=self._clock.after,
            ignore_hosts=self._scenario.ignore_hosts,
        )
        assigned = Promise[Assignment | None]()
        with background.lock:
            assignment = run.assign()
            assigned.resolve(assignment)
            link = MemoryLink(run, assignment["epoch"], env, background, lambda item: self._reach(run, item))
            self._links.append(link)
            self._executing[run] = link
        await link.execution.run(assigned)
        if link.is_cut:
            # The code of a process that has crashed would not run beside that of the next.
            await link.execution.until_quiet()
        del self._executing[run]
        return link

    def _reach(self, run: MemoryRun, item: SentItem) -> Disturbance | None:
        """Records the point, and gives the disturbance that is planned for it."""
        moment = moment_of(item)
        if moment is None:
            return None
        where = f"{moment} in step {run.step.number} of {run.agent}"
        point = Point(run.id, self._points_seen[run], where, disturbances_at(item))
        self._points_seen[run] += 1
        self.points.append(point)
        plan = self._plan
        if plan is None or (plan.point.run_id, plan.point.ordinal) != (point.run_id, point.ordinal):
            return None
        self.disturbed_at = point
        return plan.disturbance

    async def _kill_the_rest(self) -> None:
        self._is_over = True
        with self._background.lock:
            for link in self._executing.values():
                link.cut("killed")
        if left := [task for task in self._tasks.values() if not task.done()]:
            await asyncio.wait(left, timeout=_CLEAN_UP_SECONDS)
        for task in left:
            task.cancel()
