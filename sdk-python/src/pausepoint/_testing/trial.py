"""What one trial showed, and how that can be wrong."""

import json
import pprint
from collections import Counter
from dataclasses import dataclass

from pausepoint._execution.keys import name_in
from pausepoint._testing.memory_run import MemoryRun
from pausepoint._testing.memory_step import MemoryEffect, asked_by
from pausepoint._testing.simulation import Simulation
from pausepoint._values import decode

_WARNINGS = {
    "work_while_unwinding": "While it was unwinding, the function tried to {subject}. Let CancelledError pass.",
    "effect_not_done": "The run went on although {subject}.",
    "slow_unwinding": "A pause had to wait for the clean-up of {subject}.",
}


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    """Completes "After a pause …, "."""


@dataclass(frozen=True)
class SeenEffect:
    agent: str
    name: str
    details: object
    """Its arguments by name, or what its `identity` returned."""


class Trial:
    def __init__(self, simulation: Simulation, root: MemoryRun, probed: object) -> None:
        self.simulation = simulation
        self._root = root
        self._probed = probed
        self._result = root.ending.get("result", "null") if root.ending else "null"
        steps = [(run, step) for run in root.family() for step in run.steps]
        self._effects = [(run.agent, each) for run, step in steps for each in step.effects.values() if each.successes]
        self._keys = {(run.id, step.number): list(step.keys) for run, step in steps}
        self._chunks = [value for step in root.steps for each in step.standing_chunks() for value in each["values"]]

    @property
    def result(self) -> object:
        return decode(self._result, path="result")

    @property
    def effects(self) -> list[SeenEffect]:
        return [_seen(*effect) for effect in self._effects]

    @property
    def warnings(self) -> list[str]:
        notes = [note for note in self.simulation.notes if note["type"] == "warning"]
        return [_WARNINGS.get(str(note["code"]), "{code}: {subject}").format_map(note) for note in notes]

    def fault(self) -> Finding | None:
        """What shows without comparing it with another trial."""
        for run in self._root.family():
            if run.ending and run.ending["type"] == "blocked":
                return _blocked(run)
        if self.simulation.problem:
            return Finding("did_not_complete", self.simulation.problem)
        if self._root.ending and self._root.ending["type"] == "step_failed":
            return Finding("did_not_complete", f"it failed:\n{self._root.ending['error']['stack']}")
        for _, effect in self._effects:
            if effect.successes > 1 and not effect.intent.get("idempotent"):
                message = f'the effect "{effect.intent["key"]}" was done twice'
                return Finding("effects_differ", f"{message}: its reconcile said that it had not happened")
        if write := next((note for note in self.simulation.notes if note["type"] == "untracked_write"), None):
            message = f"it sent {write['method']} {write['host']} outside any operation (see ignore_hosts)"
            return Finding("untracked_write", message)
        return None

    def difference_from(self, expected: "Trial") -> Finding | None:
        missing, extra = expected._effects_not_in(self), self._effects_not_in(expected)
        if missing or extra:
            return _differs("effects_differ", "the effects differ", missing, extra)
        # An instance of a class without `__eq__` equals no other, and equal sets may be stored in another order.
        if json.loads(self._result) != json.loads(expected._result) and self.result != expected.result:
            return _differs("result_differs", "the result differs", expected.result, self.result)
        if self._probed != expected._probed:
            return _differs("probe_differs", "the probe sees something else", expected._probed, self._probed)
        return None

    def changed_key(self, first: "Trial", second: "Trial") -> Finding | None:
        """A call whose key changes blocks nothing. The only sign is more sets of arguments under its name."""
        for step, keys in self._keys.items():
            undisturbed = [_variants(trial._keys.get(step, [])) for trial in (first, second)]
            for name, count in _variants(keys).items():
                if all(0 < variants[name] < count for variants in undisturbed):
                    what = f'it asked for "{name}" with other arguments than before'
                    return _differs("keys_differ", what, first._keys[step], keys)
        return None

    def changed_chunks(self, first: "Trial", second: "Trial") -> Finding | None:
        """Only their number counts, since a call that is done again may rightly emit other ids and times."""
        if len(first._chunks) != len(second._chunks) or len(self._chunks) == len(first._chunks):
            return None
        expected, actual = ([decode(chunk, path="chunk") for chunk in trial._chunks] for trial in (first, self))
        return _differs("chunks_differ", "its reader is left with another number of chunks", expected, actual)

    def _effects_not_in(self, other: "Trial") -> list[SeenEffect]:
        unmatched = [(agent, asked_by(effect.intent)) for agent, effect in other._effects]
        lacking = []
        for agent, effect in self._effects:
            if (asked := (agent, asked_by(effect.intent))) in unmatched:
                unmatched.remove(asked)
            else:
                lacking.append(_seen(agent, effect))
        return lacking


def _variants(keys: list[str]) -> Counter[str]:
    """How many different sets of arguments each name has."""
    return Counter(name for name, _ in {(name_in(key), key.rpartition("#")[0]) for key in keys})


def _seen(agent: str, effect: MemoryEffect) -> SeenEffect:
    return SeenEffect(agent, effect.intent["label"], decode(effect.intent.get("details", "null"), path="details"))


def _blocked(run: MemoryRun) -> Finding:
    blocked = run.ending or {}
    message = f"it was blocked with {blocked['code']}. {blocked['message']}"
    if blocked["code"] != "journal_mismatch":
        return Finding("did_not_complete", message)
    if "mismatch" not in blocked:
        return Finding("journal_mismatch", message)
    journalled, asked = (run.step.details.get(key) or key for key in blocked["mismatch"].values())
    return Finding("journal_mismatch", f"{message}\n  expected: {journalled}\n  but got:  {asked}")


def _differs(code: str, what: str, expected: object, actual: object) -> Finding:
    shown = (pprint.pformat(value, width=108).replace("\n", "\n" + " " * 12) for value in (expected, actual))
    return Finding(code, "{}.\n  expected: {}\n  but got:  {}".format(what, *shown))
