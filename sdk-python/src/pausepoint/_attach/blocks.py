"""The process's `attach` blocks, and which of them cover a piece of code."""

import os
import threading
from dataclasses import dataclass, field

from pausepoint._attach.repeats import UnknownAttempts
from pausepoint._attach.run import AttachedRun
from pausepoint._errors import PausepointError
from pausepoint._execution.callers import Caller


@dataclass(eq=False)
class Block:
    run: AttachedRun
    unknown_attempts: UnknownAttempts = field(default_factory=UnknownAttempts)
    callers: list[Caller] = field(default_factory=list)
    """One for each effect that its run may be waiting for."""
    pid: int = field(default_factory=os.getpid)

    @property
    def is_inherited(self) -> bool:
        """A forked process has a copy of the block, but not the thread that serves it."""
        return self.pid != os.getpid()


class Blocks:
    """A block stays here until its run has ended."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.all: tuple[Block, ...] = ()

    def covering(self, own: Block | None) -> list[Block]:
        """Code with no block of its own could be working for any of them, so a pause of any must stop it."""
        if own and not own.is_inherited and not own.run.is_closing:
            return [own]
        return [block for block in self.all if not block.is_inherited and not block.run.is_closing]

    def are_any_closing(self) -> bool:
        return any(block.run.is_closing and not block.is_inherited for block in self.all)

    def refusal(self, own: Block | None) -> PausepointError | None:
        """For an effect that no block covers. None if it is simply outside them all."""
        if any(block.is_inherited for block in self.all):
            return PausepointError("detached", "The effect was not performed. A forked process needs its own attach()")
        left = own or next(iter(self.all), None)
        return left.run.detached() if left else None


BLOCKS = Blocks()
