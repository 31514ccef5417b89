"""One attempt's admissions, from every block that covers it. There is nearly always just one."""

import uuid
from collections.abc import Mapping

from pausepoint._attach.blocks import BLOCKS, Block
from pausepoint._attach.passage import Passage
from pausepoint._attach.reports import NOT_BEGUN, Report
from pausepoint._attach.run import AttachedRun
from pausepoint._attach.session import EffectRef
from pausepoint._execution.callers import Caller


class Gates:
    def __init__(self, own: Block | None, caller: Caller) -> None:
        self._own = own
        self._caller = caller
        self._passages: dict[Block, Passage] = {}
        self.admitted: list[tuple[AttachedRun, EffectRef]] = []

    @property
    def may_begin(self) -> bool:
        return all(passage.may_begin for passage in self._passages.values())

    async def pass_all(self, question: Mapping[str, object]) -> None:
        """Whether it returns or raises, call `end` afterwards."""
        shut: Block | None = None
        # An effect that a gate has held is asked for again under its key, or the operator would see it twice.
        held_keys: dict[Block, str] = {}
        while block := shut or next((one for one in BLOCKS.covering(self._own) if one not in self._passages), None):
            shut = None
            passage = Passage(question, key=held_keys.pop(block, str(uuid.uuid4())), waits=not self._passages)
            block.callers.append(self._caller)
            self._passages[block] = passage
            if not block.run.ask(passage):
                del self._passages[block]
                block.callers.remove(self._caller)
                continue
            answer = await self._caller.wait(passage.answer)
            if isinstance(answer, Exception):
                raise answer
            if answer is None:
                # A pause of the other runs would wait for their admissions for as long as this gate is shut.
                self.end(NOT_BEGUN)
                shut, held_keys[block] = block, passage.key
            else:
                self.admitted.append((block.run, answer))

    def end(self, report: Report, usage: Report | None = None) -> None:
        """The usage goes to one run only, so that it is counted once."""
        for block, passage in self._passages.items():
            passage.ended.resolve({**report, **(usage or {})})
            block.callers.remove(self._caller)
            usage = None
        self._passages, self.admitted = {}, []
