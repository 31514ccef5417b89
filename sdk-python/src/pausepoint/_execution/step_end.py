"""How a step can end, and the item that reports each way."""

from dataclasses import dataclass, field

from pausepoint._agent import Retry
from pausepoint._execution.inputs import encode_input
from pausepoint._execution.requests import display_text
from pausepoint._limits import TEXT_LENGTH
from pausepoint._time import backoff, ms_of, seconds_of
from pausepoint._values import causes, credentials_of, encode, masked, traceback_of
from pausepoint._wire import Item, present


@dataclass(frozen=True)
class Continuation:
    """What `ctx.continue_with` gives."""

    input: object


@dataclass(frozen=True)
class Done:
    result: str


@dataclass
class Continued:
    input: str
    unread_message_ids: list[str] = field(default_factory=list)


@dataclass
class Failed:
    error: dict[str, str]
    is_retryable: bool = False
    """False if trying again could only fail in the same way."""
    escaped_keys: list[str] = field(default_factory=list)
    ask_again: list[str] | None = None

    def item(self, retry: Retry, failures: int) -> Item:
        """`failures` counts this one too."""
        first = seconds_of("backoff", retry.backoff)
        wait = backoff(failures, first, max(first, seconds_of("max_backoff", retry.max_backoff)))
        return present(
            type="step_failed",
            error=self.error,
            escapedKeys=self.escaped_keys,
            askAgain=self.ask_again,
            retryInMs=ms_of(wait) if self.is_retryable and failures < retry.attempts else None,
        )


StepEnd = Done | Continued | Failed


def returned(value: object) -> StepEnd:
    try:
        if isinstance(value, Continuation):
            return Continued(encode_input(value.input))
        return Done(encode(value, path="result"))
    except Exception as error:
        return Failed(summary_of(error))


def summary_of(error: BaseException) -> dict[str, str]:
    described = traceback_of(error)
    credentials = credentials_of(causes(error))
    # A traceback names the cause last, so a long one loses its start.
    stack = masked("".join(described.format()), credentials)
    if len(stack) > TEXT_LENGTH:
        end = stack[-TEXT_LENGTH + 2 :]
        stack = "…\n" + (end.partition("\n")[2] or end)
    return {"name": type(error).__name__, "message": display_text(masked(str(described), credentials)), "stack": stack}
