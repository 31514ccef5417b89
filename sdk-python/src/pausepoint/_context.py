"""What an agent's function gets as `ctx`."""

from dataclasses import dataclass
from typing import TypeVar, cast

from pausepoint._agent import Agent
from pausepoint._checks import check_agent_name, check_text
from pausepoint._errors import PausepointError
from pausepoint._execution.callers import BLOCKING, Caller, LoopCaller, run_blocking
from pausepoint._execution.env import ignore
from pausepoint._execution.requests import amount, display_text
from pausepoint._execution.scope import SCOPE, Inside
from pausepoint._execution.step import Step
from pausepoint._execution.step_end import Continuation
from pausepoint._execution.unawaited import must_be_awaited
from pausepoint._time import Duration, seconds_of
from pausepoint._values import encode
from pausepoint._wire import present

_Input = TypeVar("_Input")


@dataclass(frozen=True)
class Message:
    id: str
    body: object


class _Context:
    def __init__(self, step: Step) -> None:
        self._step = step

    @property
    def run_id(self) -> str:
        return self._step.env.run_id

    @property
    def is_drill(self) -> bool:
        """Whether a drill started this run, or its ancestor."""
        return self._step.env.is_drill

    def progress(self, done: float | None = None, total: float | None = None, note: str | None = None) -> None:
        """Shows the operator how far the run has come."""
        progress = present(done=amount(done), total=amount(total), note=display_text(note) if note else None)
        with self._step.env.lock:
            if not self._step.operations.is_closed:
                self._step.env.send({"type": "progress", "progress": progress}, ignore)

    def emit(self, value: object) -> None:
        """Sends a chunk to whoever reads the run's stream. A replay emits nothing twice."""
        step, encoded, inside = self._step, encode(value, path="chunk"), self._inside()
        with step.env.lock:
            # A thread that has not been told of a stop may yet return, and then no replay would emit its chunks.
            if step.operations.is_closed if inside else step.has_ended or step.operations.told:
                return
            if inside:
                step.chunks.emit_inside(inside.key, encoded)
            else:
                step.chunks.emit_after(step.operations.cause, encoded)

    def continue_with(self, input: object) -> Continuation:
        """Return this to have the function called again with `input` and an empty journal, in the same run."""
        return Continuation(input)

    def _inside(self) -> Inside | None:
        scope = SCOPE.get()
        return scope.inside if scope and scope.owner is self._step else None

    def _refuse_nesting(self, method: str) -> None:
        if inside := self._inside():
            message = f'ctx.{method} was used inside the operation "{inside.name}", which a replay does not run again'
            raise PausepointError("nested_operation", message)

    async def _sleep(self, duration: Duration, caller: Caller) -> None:
        self._refuse_nesting("sleep")
        await self._step.waits.sleep(seconds_of("The length of a sleep", duration), caller)

    async def _receive(self, timeout: Duration | None, caller: Caller) -> Message | None:
        self._refuse_nesting("receive")
        message = await self._step.waits.receive(None if timeout is None else seconds_of("timeout", timeout), caller)
        return Message(message["id"], message.get("body")) if isinstance(message, dict) else None

    async def _spawn(self, agent: Agent | str, given: object, caller: Caller) -> str:
        self._refuse_nesting("spawn")
        name = check_agent_name(agent.name if isinstance(agent, Agent) else agent)
        return cast(str, await self._step.effects.spawn(name, given, caller))

    async def _join(self, run_id: str, caller: Caller) -> object:
        self._refuse_nesting("join")
        return await self._step.waits.join(check_text("The run's id", run_id), caller)


class Context(_Context):
    """An async agent's `ctx`."""

    async def sleep(self, duration: Duration) -> None:
        """Waits on the server's clock, which stops during a pause. A replay skips it."""
        await self._sleep(duration, LoopCaller.current())

    async def receive(self, timeout: Duration | None = None) -> Message | None:
        """Takes the next message from the run's inbox. Gives None at the time-out."""
        return await self._receive(timeout, LoopCaller.current())

    async def spawn(self, agent: Agent[_Input] | str, input: _Input | None = None) -> str:
        """Starts a child run, on any worker that has the agent, and gives its id."""
        return await self._spawn(agent, input, LoopCaller.current())

    async def join(self, run_id: str) -> object:
        """Waits for a child's result. It raises ChildFailedError or ChildKilledError."""
        return await self._join(run_id, LoopCaller.current())


must_be_awaited(Context.spawn, lambda _: "a spawn")


class SyncContext(_Context):
    """A plain agent's `ctx`. It is the same as `Context`, but blocks where that is awaited."""

    def sleep(self, duration: Duration) -> None:
        run_blocking(self._sleep(duration, BLOCKING))

    def receive(self, timeout: Duration | None = None) -> Message | None:
        return run_blocking(self._receive(timeout, BLOCKING))

    def spawn(self, agent: Agent[_Input] | str, input: _Input | None = None) -> str:
        return run_blocking(self._spawn(agent, input, BLOCKING))

    def join(self, run_id: str) -> object:
        return run_blocking(self._join(run_id, BLOCKING))
