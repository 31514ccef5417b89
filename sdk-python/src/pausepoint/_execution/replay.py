"""Decides the order in which a function sees its operations end.

First come those in the journal, in the journal's order, and then new ones as the server stores them. Where a function
has several branches, a gap between two results lets it react to one before it sees the next. Its races then have the
same winners in every replay.

A journalled operation that the function does not ask for is skipped after a while, because the function may ask for it
only once a later one has ended. A required one stays required even then, and nothing new that changes the world starts
until the function has asked for them all.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from pausepoint._execution.callers import BLOCKING
from pausepoint._execution.env import Env
from pausepoint._execution.journal import Journal, is_required
from pausepoint._execution.keys import name_in
from pausepoint._execution.operation import Operation
from pausepoint._time import Cancel

_TICK_SECONDS = 0.1
_TICKS_TO_SKIP = 10
_TICKS_TO_SKIP_REQUIRED = 30
_TICKS_FOR_BACKOFF = 1200
_GAP_FOR_THREADS_SECONDS = 0.002


@dataclass(frozen=True)
class _Waiting:
    operation: Operation
    go_on: Callable[[bool], None]


@dataclass(frozen=True, eq=False)
class _Gap:
    is_on_loop: bool
    """Whether it is counted in turns of the loop, and not by a timer."""


class Replay:
    def __init__(self, env: Env, journal: Journal, deliver: Callable[[Operation], None]) -> None:
        self.pending: set[Operation] = set()
        """The operations that the function is waiting for."""
        self.off_loop: set[Operation] = set()
        """Those of them that threads wait for. The loop may be blocked until they end, so they must not wait for it."""
        self._env = env
        self._deliver = deliver
        self._journal = journal.settled
        self._positions = {entry["key"]: position for position, entry in enumerate(journal.settled)}
        self._required = {entry["key"]: entry["kind"] for entry in filter(is_required, journal.settled)}
        self._required |= {effect["key"]: effect["kind"] for effect in journal.unknown}
        self._head = 0
        """The position of the first journalled operation that has been neither delivered nor skipped."""
        self._asked: dict[int, Operation] = {}
        self._late: deque[Operation] = deque()
        """Those that the function asked for after they had been skipped."""
        self._live: deque[Operation] = deque()
        self._waiting: list[_Waiting] = []
        self._after_backoff: set[str] = set()
        self._is_frozen = False
        self._gap: _Gap | None = None
        self._cancel_tick: Cancel | None = None
        self._is_tick_on_loop = False

    @property
    def has_required_left(self) -> bool:
        return bool(self._required)

    def has(self, key: str) -> bool:
        return key in self._positions

    def ask(self, operation: Operation) -> None:
        """Gives the operation its outcome if the journal has one. Call `advance` once it is ready to be delivered."""
        self.pending.add(operation)
        if operation.caller is not self._env.loop:
            self.off_loop.add(operation)
        position = self._positions.get(operation.key)
        if position is not None:
            operation.outcome = self._journal[position]["outcome"]
            if position < self._head:
                self._late.append(operation)
            else:
                self._asked[position] = operation
        was_required = self._required.pop(operation.key, None)
        if position is not None or was_required:
            self._stop_ticking()
        if was_required and not self._required:
            self._end_waiting(True)

    def expect_after_backoff(self, key: str) -> None:
        """The function may wait on a timer of its own before it asks for this one, as a client does before a retry."""
        self._after_backoff.add(key)
        self._stop_ticking()

    def forget(self, operation: Operation) -> None:
        """The function no longer waits for it."""
        self.pending.discard(operation)
        self.off_loop.discard(operation)

    def push(self, operation: Operation) -> None:
        """A new operation has ended."""
        self._live.append(operation)
        self.advance()

    def after_required(self, operation: Operation, go_on: Callable[[bool], None]) -> None:
        """Calls it with True once the function has asked for all required operations, or else with False."""
        if not self._required or self._is_frozen:
            go_on(not self._required)
        else:
            self._waiting.append(_Waiting(operation, go_on))
            self.advance()

    def block_if_unreplayed(self) -> None:
        if not self._required:
            return
        key, kind = next(iter(self._required.items()))
        instead = self._waiting[0].operation if self._waiting else None
        # Viewers and alerts get this text, so it holds no arguments.
        more = f" (and {len(self._required) - 1} more)" if len(self._required) > 1 else ""
        did = f'asked for the {instead.kind} "{instead.key}"' if instead else "ended without asking for it"
        differs = ", which has other arguments" if instead and name_in(instead.key) == name_in(key) else ""
        self._env.stop.block(
            "journal_mismatch",
            f'The journal has the {kind} "{key}" next{more}, but the function {did}{differs}. '
            "If the code has changed, even by renaming a parameter, deploy the old code again for this run. "
            "If not, read the time, random numbers and outside data in a @call, so that a replay sees the same.",
            {"journalled": key, "asked": instead.key} if instead else None,
        )

    def freeze(self) -> None:
        """Nothing is delivered from now on."""
        self._is_frozen = True
        self._stop_ticking()
        self._end_waiting(False)

    def advance(self, *, after_gap: bool = False) -> None:
        while not self._is_frozen:
            operation = self._next()
            if operation is None:
                self._wait_for_function()
                return
            if operation.is_delayed:
                return
            if not after_gap and operation in self.pending and self._has_branches(operation):
                self._leave_gap()
                return
            after_gap = after_gap and operation not in self.pending
            self._gap = None
            if self._late:
                self._late.popleft()
            elif self._asked.pop(self._head, None):
                self._head += 1
            else:
                self._live.popleft()
            self._deliver(operation)

    def _next(self) -> Operation | None:
        if self._late:
            return self._late[0]
        if self._head < len(self._journal):
            return self._asked.get(self._head)
        return self._live[0] if self._live else None

    def _has_branches(self, operation: Operation) -> bool:
        # The tasks of a loop that the agent runs by itself are not counted among its branches.
        is_on_own_loop = operation.caller not in (BLOCKING, self._env.loop)
        return len(self.pending) > 1 or len(self._env.branches) > 1 or is_on_own_loop

    def _leave_gap(self) -> None:
        is_on_loop = not self.off_loop
        if self._gap and (is_on_loop or not self._gap.is_on_loop):
            return
        gap = self._gap = _Gap(is_on_loop)

        def end() -> None:
            with self._env.lock:
                if self._gap is gap:
                    self._gap = None
                    self.advance(after_gap=True)

        if is_on_loop:
            self._env.loop.after_reaction(end)
        else:
            self._env.after(_GAP_FOR_THREADS_SECONDS, end)

    def _wait_for_function(self) -> None:
        """Starts to count, if results or new effects are held up by an operation that has not been asked for."""
        if not (self._asked or self._live or self._waiting):
            return
        if self._cancel_tick and not (self._is_tick_on_loop and self.off_loop):
            return
        unasked = self._journal[self._head : self._first_asked()]
        if any(entry["key"] in self._after_backoff for entry in unasked):
            self._tick(_TICKS_FOR_BACKOFF)
            return
        are_optional = bool(self._asked or self._live) and not any(entry["key"] in self._required for entry in unasked)
        self._tick(_TICKS_TO_SKIP if are_optional else _TICKS_TO_SKIP_REQUIRED)

    def _tick(self, left: int) -> None:
        """Each tick passes through the loop, so time for which another run blocks that does not count."""
        self._stop_ticking()
        if left == 0:
            self._give_up_waiting()
            return

        def tick() -> None:
            with self._env.lock:
                if self._cancel_tick is cancel:
                    self._tick(left - 1)

        self._is_tick_on_loop = not self.off_loop
        cancel = self._env.after(_TICK_SECONDS, (lambda: self._env.loop.post(tick)) if self._is_tick_on_loop else tick)
        self._cancel_tick = cancel

    def _give_up_waiting(self) -> None:
        if self._asked or self._live:
            self._head = self._first_asked()
            self.advance()
        else:
            self.block_if_unreplayed()

    def _first_asked(self) -> int:
        position = self._head
        while position < len(self._journal) and position not in self._asked:
            position += 1
        return position

    def _stop_ticking(self) -> None:
        if self._cancel_tick:
            self._cancel_tick()
            self._cancel_tick = None

    def _end_waiting(self, may_start: bool) -> None:
        waiting, self._waiting = self._waiting, []
        for each in waiting:
            each.go_on(may_start)
