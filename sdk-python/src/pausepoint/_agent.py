"""Defines an agent: a function, and the policies that its runs have."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, Literal, NoReturn, Protocol, TypeVar, overload

from pausepoint._checks import check_agent_name, check_integer, check_text
from pausepoint._functions import Function, Variadic, checked_function, is_async
from pausepoint._time import Duration, ms_of, seconds_of
from pausepoint._values import encode, hint_of
from pausepoint._wire import present

if TYPE_CHECKING:
    from typing import Any, TypeAlias

    import typing_extensions

    # A bare `Agent` stands for an agent of any input. With `NoReturn` here, mypy would refuse a list of different ones.
    _AnyInput: TypeAlias = Any  # type: ignore[explicit-any]
    _Input_contra = typing_extensions.TypeVar("_Input_contra", contravariant=True, default=_AnyInput)
else:
    _Input_contra = TypeVar("_Input_contra", contravariant=True)

_Input = TypeVar("_Input")
_AgentFunction = Callable[[_Input, NoReturn], object] | Callable[[_Input], object] | Callable[[], object]
"""Either kind of context fits the `NoReturn`."""

_NO_DRILL = object()
_DAY_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True, kw_only=True)
class Retry:
    """What happens when the agent's function raises."""

    attempts: int = 3
    """How often it is tried since its last progress, before the run fails."""
    backoff: Duration = 1
    """The wait after the first failure. It doubles each time."""
    max_backoff: Duration = 60
    ask_again: bool = True
    """Whether a retry makes the calls after the last effect again, since one of their results may be the cause."""

    def __post_init__(self) -> None:
        check_integer("attempts", self.attempts, 1)
        seconds_of("backoff", self.backoff)
        seconds_of("max_backoff", self.max_backoff)


@dataclass(frozen=True, kw_only=True)
class Budget:
    """How long each phase of a pause may take."""

    signal: Duration = 1
    drain: Duration = 24
    checkpoint: Duration = 5


@dataclass(frozen=True, eq=False, repr=False)
class Agent(Generic[_Input_contra]):
    """What `@agent` makes of a function. Give it to a worker. `Agent[Job]` takes a `Job` as its input."""

    name: str
    version: int
    function: Variadic
    _migrations: Mapping[int, Variadic]
    _retry: Retry
    _call_grace: float
    _declaration: dict[str, object]
    """What a worker tells the server about it."""
    _parameters: list[str]

    def __repr__(self) -> str:
        return f"<Agent {self.name!r}, version {self.version}>"

    @cached_property
    def _is_async(self) -> bool:
        return is_async(self.function)

    @cached_property
    def _input_type(self) -> object:
        """Read at first use, because an annotation may name a class that is defined after the function."""
        return hint_of(self.function, self._parameters[0]) if self._parameters else object


class _Define(Protocol):
    def __call__(self, function: _AgentFunction[_Input], /) -> Agent[_Input]: ...


@overload
def agent(function: _AgentFunction[_Input], /) -> Agent[_Input]: ...


@overload
def agent(
    name: str | None = None,
    *,
    version: int = 1,
    migrate: Mapping[int, Function] | None = None,
    replays: Iterable[int] = (),
    secrets: Iterable[str] = (),
    drill_input: object = ...,
    retry: Retry | None = None,
    budget: Budget | None = None,
    overrun: Literal["wait", "abort"] | None = None,
    gap_warning: Duration | None = None,
    resume_timeout: Duration | None = None,
    call_grace: Duration = 0,
) -> _Define: ...


def agent(
    name: str | Function | None = None,
    *,
    version: int = 1,
    migrate: Mapping[int, Function] | None = None,
    replays: Iterable[int] = (),
    secrets: Iterable[str] = (),
    drill_input: object = _NO_DRILL,
    retry: Retry | None = None,
    budget: Budget | None = None,
    overrun: Literal["wait", "abort"] | None = None,
    gap_warning: Duration | None = None,
    resume_timeout: Duration | None = None,
    call_grace: Duration = 0,
) -> object:
    """Makes an agent of a function that takes `(input, ctx)`. An async one runs on the worker's event loop, and a
    plain one in a thread of its own.

    A resume calls the function again from its start, and answers its calls and effects from the journal. So, given the
    same results, it must ask for the same things.
    """
    check_integer("version", version, 1)
    migrations = {to: checked_function(f"migrate[{to!r}]", step) for to, step in (migrate or {}).items()}
    if any(map(is_async, migrations.values())):
        raise TypeError("A migration must be a plain function, and not an async one")
    if set(migrations) != set(range(max(version - len(migrations) + 1, 2), version + 1)):
        raise ValueError(f"The keys of migrate must be versions above 1, in an unbroken chain up to {version}")
    migrates_from = sorted(to - 1 for to in migrations)
    replayed = list(replays)
    if not set(replayed) <= set(migrates_from):
        raise ValueError(f"Each of replays must be an older version that migrate starts from, not {replayed!r}")
    if isinstance(secrets, str):
        raise TypeError(f"secrets must be a list of field names, such as [{secrets!r}]")
    if overrun not in (None, "wait", "abort"):
        raise ValueError(f'overrun must be "wait" or "abort", not {overrun!r}')
    if not isinstance(retry, Retry | None) or not isinstance(budget, Budget | None):
        raise TypeError("retry must be a Retry, and budget a Budget")
    grace = seconds_of("call_grace", call_grace)
    declared = present(
        version=version,
        isFunction=True,
        migratesFrom=migrates_from,
        replays=replayed,
        secrets=[check_text("Each of secrets", secret) for secret in secrets],
        drillInput=None if drill_input is _NO_DRILL else encode(drill_input, path="drill_input"),
        settings=present(
            budget=budget and {f"{phase}Ms": _setting_ms(f"budget.{phase}", of) for phase, of in vars(budget).items()},
            overrun=overrun,
            gapWarnMs=_setting_ms("gap_warning", gap_warning),
            resumeTimeoutMs=_setting_ms("resume_timeout", resume_timeout),
        ),
    )

    def define(function: Function) -> Agent:
        run = checked_function("An agent", function)
        own_name = check_agent_name(name if isinstance(name, str) else getattr(function, "__name__", None))
        declaration = {"name": own_name, **declared}
        parameters = _parameters_of(run)
        _check_context(run, parameters)
        return Agent(own_name, version, run, migrations, retry or Retry(), grace, declaration, parameters)

    return define if name is None or isinstance(name, str) else define(name)


def _setting_ms(what: str, duration: Duration | None) -> int | None:
    ms = None if duration is None else ms_of(seconds_of(what, duration))
    if ms is not None and not 1 <= ms <= _DAY_MS:
        raise ValueError(f"{what} must be from a millisecond to a day, not {duration!r}")
    return ms


def _parameters_of(function: Variadic) -> list[str]:
    """The names of the parameters that get the input and the context. A function may leave out the last, or both."""
    signature = inspect.signature(function)
    for count in (2, 1, 0):
        try:
            bound = signature.bind(*[None] * count)
        except TypeError:
            continue
        names = list(bound.arguments)
        return (names + names)[:count]
    raise TypeError(f"An agent's function must take (input, ctx), and not {signature}")


def _check_context(function: Variadic, parameters: list[str]) -> None:
    # That module imports this one.
    from pausepoint._context import Context, SyncContext

    hints = [hint_of(function, name) for name in parameters]
    if hints and (hints[0] in (Context, SyncContext) or (hints[0] is object and parameters[0] == "ctx")):
        raise TypeError(
            f'An agent\'s first parameter gets its input, so "{parameters[0]}" would be no context. Write (input, ctx)'
        )
    if is_async(function) and SyncContext in hints:
        raise TypeError("An async agent's ctx is a Context, and not a SyncContext")
    if not is_async(function) and Context in hints:
        raise TypeError("A plain agent's ctx is a SyncContext. Annotate it so, or define the agent with `async def`")
