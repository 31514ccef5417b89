from dataclasses import dataclass, field

from pausepoint._execution.callers import Caller
from pausepoint._execution.promise import Promise
from pausepoint._wire import Kind, Outcome


@dataclass(eq=False, slots=True)
class Operation:
    """One call, effect, wait or spawn that the function has asked for."""

    kind: Kind
    key: str
    caller: Caller
    is_new: bool = False
    """Whether it is to be carried out. If not, the journal has it, or it is refused."""
    outcome: Outcome | None = None
    """Known as soon as the journal has it, which may be before its turn."""
    unknown_key: str | None = None
    """The idempotency key of an effect that began in an earlier execution, and whose end nobody knows."""
    is_under_way: bool = False
    """Whether it is a call that has begun, and whose end has not been sent."""
    is_delayed: bool = False
    """While set, a replay waits at this operation, and neither delivers nor skips it."""
    delivered: Promise[bool] = field(default_factory=Promise)
    """True when the function may have the outcome, or False when it must unwind instead."""
