"""The comparison that holds a framework under Pausepoint to what it does alone."""

import asyncio
import inspect
import json
import re
import secrets
from dataclasses import dataclass

from pausepoint import agent, effect, pausable_http_client
from pausepoint.testing import check_resume_async

QUESTION = "Refund A-1 and A-2."


class RefundStory:
    """A model that asks for two refunds at once, and then says which it has been told of.

    The note on each refund is new in every reply. So a refund that was made for a reply which was then lost is not
    among those that the last reply names.
    """

    def __init__(self, url):
        self.url = url
        self.first_calls = []
        """The model asks for these before the refunds."""
        self.stall_at = None
        """The number, from 1, of the request whose reply does not end."""
        self.has_stalled = self.has_hung_up = False
        self.reset()

    def reset(self):
        self.requests, self.refunds = [], []

    def reply(self, transcript):
        self.requests.append(transcript)
        called = [part["tool"] for part in transcript if part["type"] == "call"]
        if self.first_calls and not called:
            return {"calls": self.first_calls}
        if "refund" in called:
            told = sorted(part["text"] for part in transcript if part["type"] == "result" and "note-" in part["text"])
            return {"text": "; ".join(told)}
        inputs = [{"order": order, "note": f"note-{secrets.token_hex(4)}"} for order in ("A-1", "A-2")]
        return {"text": "I will refund both.", "calls": [{"tool": "refund", "input": each} for each in inputs]}

    def stalls(self, _):
        stalls = len(self.requests) == self.stall_at
        self.has_stalled |= stalls
        return stalls

    def hung_up(self, _):
        self.has_hung_up = True

    def refund(self, order, note):
        self.refunds.append(f"Refunded {order} {note}")
        return f"Refunded {order} {note}"

    def seen(self, result):
        """What must be the same however the run was disturbed. A request that was aborted is sent twice."""
        assert result == "; ".join(sorted(self.refunds))
        return _without_fresh(result), {_without_fresh(json.dumps(request)) for request in self.requests}


def _without_fresh(text):
    return re.sub(r"(note-|call_)[0-9a-f]+", "", text)


@dataclass
class Kit:
    """What a scenario uses, either bare or as Pausepoint wraps it."""

    url: str
    http: object
    """Takes a client's class, and gives a client."""
    effect: object
    refund: object
    """A plain function, not yet wrapped."""

    @classmethod
    def bare(cls, url, refund):
        return cls(url, lambda client_class: client_class(verify=False), lambda function: function, refund)

    @classmethod
    def pausable(cls, url, refund):
        # The note differs from trial to trial, and check_resume compares the effects' details.
        wrap = effect(identity=lambda *args, **kwargs: kwargs.get("order") or args[-2])
        return cls(url, lambda client_class: pausable_http_client(client_class, verify=False), wrap, refund)

    def tool(self, is_async):
        def refund(order: str, note: str) -> str:
            """Refunds an order."""
            return self.refund(order, note)

        async def async_refund(order: str, note: str) -> str:
            """Refunds an order."""
            return self.refund(order, note)

        async_refund.__name__ = "refund"
        return self.effect(async_refund if is_async else refund)


def agent_of(name, converse, on_result=lambda result: result, on_chunk=lambda chunk: None):
    """`converse(emit)` is plain or async."""

    def emit_of(ctx):
        return lambda chunk: (ctx.emit(chunk), on_chunk(chunk))

    async def run(input, ctx):
        return on_result(await converse(emit_of(ctx)))

    def plain_run(input, ctx):
        return on_result(converse(emit_of(ctx)))

    return agent(name)(run if inspect.iscoroutinefunction(converse) else plain_run)


async def faithful(story, scenario):
    """Runs the scenario bare. Then runs it undisturbed, and paused and crashed at every point, which must end the same.

    `scenario(kit)` gives the function `converse(emit)`.
    """
    converse, chunks = scenario(Kit.bare(story.url, story.refund)), []
    is_async = inspect.iscoroutinefunction(converse)
    expected = story.seen(await (converse(chunks.append) if is_async else asyncio.to_thread(converse, chunks.append)))
    assert len(story.refunds) == 2
    requests = len(story.requests)
    results, counts = [], []

    def on_result(result):
        results.append(result)
        return _without_fresh(result)

    def probe():
        assert story.seen(results[-1]) == expected
        counts.append(len(story.requests))

    subject = agent_of("subject", scenario(Kit.pausable(story.url, story.refund)), on_result)
    report = await check_resume_async(subject, reset=story.reset, probe=probe)
    assert report.warnings == []
    assert min(report.pauses, report.crashes) >= 2 * (requests + 2)
    # A trial loses one request at most, which may reach the model only during the next.
    assert counts[0] == requests
    assert max(counts) <= requests + 2
    return chunks
