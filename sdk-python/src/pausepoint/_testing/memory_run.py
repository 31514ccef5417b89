"""The server's side of one run, in memory. Like the server, it keeps only encoded values."""

from collections.abc import Callable

from pausepoint._errors import describe_error
from pausepoint._testing.memory_step import MemoryEffect, MemoryStep, SentItem
from pausepoint._values import encode
from pausepoint._wire import Answer, Assignment, Outcome, Start

_BEGIN_OPERATIONS = ("call_started", "effect_intent", "wait", "spawn")


class MemoryRun:
    def __init__(self, run_id: str, agent: str, given: str, messages: list[str], now: Callable[[], float]) -> None:
        self.id = run_id
        self.agent = agent
        self.parent_id: str | None = None
        self.is_held = False
        self.ending: SentItem | None = None
        """The `done`, `blocked` or last `step_failed` item."""
        self.children: dict[str, MemoryRun] = {}
        self._ambiguous: list[MemoryEffect] = []
        self.steps = [MemoryStep(run_id, 0, self._ambiguous)]
        self._inbox = {f"message-{number}": body for number, body in enumerate(messages, 1)}
        self._taken: set[str] = set()
        self._start: Start = {"input": given}
        self._epoch = 0
        self._now = now

    @property
    def step(self) -> MemoryStep:
        return self.steps[-1]

    def family(self) -> "list[MemoryRun]":
        """Itself and its descendants."""
        return [self, *(run for child in self.children.values() for run in child.family())]

    def assign(self) -> Assignment:
        step = self.step
        for effect in step.effects.values():
            if effect.needs_operator:
                step.resolve_as_operator(effect)
        journal, unknown, emitted = step.for_replay()
        self.is_held = False
        self._epoch += 1
        assignment: Assignment = {
            "runId": self.id,
            "epoch": self._epoch,
            "agent": self.agent,
            "isDrill": False,
            "step": step.number,
            "failures": step.failures,
            "from": self._start,
            "journal": journal,
            "unknownEffects": unknown,
            "stream": {"emitted": emitted, "bytes": 0},
        }
        if self.parent_id:
            assignment["parentRunId"] = self.parent_id
        return assignment

    def apply(self, item: SentItem) -> Answer:
        step = self.step
        if item["type"] in _BEGIN_OPERATIONS:
            step.keys[item["key"]] = None
        match item["type"]:
            case "call_ended":
                return step.settle(item["key"], "call", item["outcome"])
            case "effect_intent":
                step.details[item["key"]] = item.get("details")
                return {"type": "held"} if self.is_held or item.get("stopping") else step.admit(item)
            case "effect_ended":
                return step.end(item)
            case "reconciled":
                return step.reconciled(item["key"], item["verdict"])
            case "wait":
                return self._wait(item)
            case "wait_elapsed":
                return step.settle(item["key"], step.waits[item["key"]][0], {"value": encode(None)})
            case "spawn":
                child_id = step.id_for(item["key"])
                self.children[child_id] = MemoryRun(child_id, item["agent"], item["input"], [], self._now)
                self.children[child_id].parent_id = self.id
                return step.settle(item["key"], "spawn", {"value": encode(child_id)})
            # A crash may rightly lose what an effect emits, because an effect that has happened is not run again.
            case "chunks" if "emitted" in item or item["key"] not in step.effects:
                step.chunks.append(item)
            case "checkpoint":
                self._start = {"state": item["state"], "version": item["version"]}
                self._taken -= set(item.get("unreadMessageIds", []))
                if item["cause"] == "step":
                    self.steps.append(MemoryStep(self.id, step.number + 1, self._ambiguous))
            case "step_failed":
                self._fail(item)
            case "done" | "blocked":
                self.ending = item
        return {"type": "ok"}

    def _fail(self, item: SentItem) -> None:
        step = self.step
        step.failures += 1
        step.forget(item["escapedKeys"] + item.get("askAgain", []))
        if "retryInMs" in item:
            return
        self.ending = item
        if key := next((key for key, effect in step.effects.items() if effect.needs_operator), None):
            message = f'The effect "{key}" raised, which is no proof that nothing happened: {_error_of(item)}'
            self.ending = {"type": "blocked", "code": "effect_unknown", "message": message}

    def _wait(self, wait: SentItem) -> Answer:
        key, kind = wait["key"], wait["kind"]
        outcome = self._take_message() if kind == "receive" else self._join(wait["childId"]) if kind == "join" else None
        if outcome:
            return self.step.settle(key, kind, outcome)
        if "timeoutMs" not in wait:
            return {"type": "pending"}
        _, due_at = self.step.waits.setdefault(key, (kind, self._now() + wait["timeoutMs"] / 1000))
        return {"type": "pending", "remainingMs": max(0, due_at - self._now()) * 1000}

    def _take_message(self) -> Outcome | None:
        message_id = next((each for each in self._inbox if each not in self._taken), None)
        if message_id is None:
            return None
        self._taken.add(message_id)
        return {"value": f'{{"id":"{message_id}","body":{self._inbox[message_id]}}}'}

    def _join(self, run_id: str) -> Outcome | None:
        if run_id not in self.children:
            message = "A run can join only the runs that it has spawned, and that have not been trimmed."
            return {"error": encode({"name": "NotAChildError", "message": message, "runId": None})}
        ending = self.children[run_id].ending
        if ending is None or ending["type"] == "blocked":
            return None
        if ending["type"] == "done":
            return {"value": ending["result"]}
        message = f"The child run {run_id} failed: {_error_of(ending)}"
        return {"error": encode({"name": "ChildFailedError", "message": message, "runId": run_id})}


def _error_of(failed: SentItem) -> str:
    return describe_error(failed["error"]["name"], failed["error"]["message"])
