"""What a wrapped function asks for, and how its end is reported."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from pausepoint._errors import PausepointError
from pausepoint._limits import TEXT_LENGTH
from pausepoint._values import encode, encode_error
from pausepoint._wire import Outcome, present

_log = logging.getLogger("pausepoint")


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What an operation used. Without a cost, the tokens are priced under the name of its model."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | Decimal | None = None


@dataclass(frozen=True)
class Happened:
    """What `reconcile` returns for an effect that did happen."""

    result: object = None


@dataclass(kw_only=True)
class Request:
    name: str
    arguments: object
    """What tells this use from another, and what the operator sees."""
    perform: Callable[[], object]
    model: str | None = None
    usage: Callable[[object], object] | None = None
    result_type: Callable[[], object] = lambda: object
    """Gives the function's return annotation."""

    def usage_of(self, result: object) -> dict[str, object] | None:
        """The wire's form. The run does not depend on it, so a bad figure is left out and fails nothing."""
        try:
            usage = self.usage(result) if self.usage else None
            if not isinstance(usage, Usage | None):
                raise TypeError(f"It must return a Usage or None, not a {type(usage).__name__}")
        except Exception:
            _log.exception('The usage function of "%s" failed', self.name)
            return None
        return usage_on_wire(usage)


@dataclass(kw_only=True)
class EffectRequest(Request):
    idempotent: bool = False
    reconcile: Callable[[str], object] | None = None
    """Takes the idempotency key."""


@dataclass(frozen=True)
class Ended:
    """How one of the agent's functions ended."""

    value: object = None
    error: BaseException | None = None

    def outcome(self, subject: str, end: str = "") -> Outcome:
        """`subject` names the operation: `The effect "refund"`. `end` follows the text of a result."""
        if self.error is not None:
            return {"error": encode_error(self.error)}
        try:
            return {"value": encode(self.value, path="result", end=end)}
        except Exception as error:
            message = f"{subject} ran, but its result cannot be stored: {error}"
            return {"error": encode_error(PausepointError("result_not_stored", message))}


def usage_on_wire(usage: Usage | None) -> dict[str, object] | None:
    if usage is None:
        return None
    return present(
        inputTokens=_count(usage.input_tokens),
        outputTokens=_count(usage.output_tokens),
        costUsd=amount(usage.cost_usd),
    )


def amount(number: object) -> float | None:
    is_number = isinstance(number, int | float | Decimal) and not isinstance(number, bool)
    return float(str(number)) if is_number and 0 <= float(str(number)) < math.inf else None


def display_text(text: object) -> str:
    return str(text)[:TEXT_LENGTH]


def _count(number: object) -> int | None:
    return number if type(number) is int and 0 <= number < 2**31 else None
