"""`check_resume` passes correct agents, and names the fault of each faulty one."""

import asyncio
import random
import re
import time

import pytest

from pausepoint import (
    ChildFailedError,
    Happened,
    Retry,
    agent,
    call,
    current_effect,
    effect,
    maybe_performed,
    not_performed,
)
from pausepoint.testing import ResumeError, check_resume, check_resume_async
from support.server import CHECKOUT
from support.skips import only_in_oldest, only_in_recent

sent = []
WORLD = {"reset": sent.clear, "probe": lambda: sent}
DAY = 86_400


@call
async def ask(question):
    await asyncio.sleep(0.003)
    return question.upper()


@effect
async def mail(to):
    sent.append(to)


@effect
def mail_now(to):
    sent.append(to)


def failure_of(source, **options):
    with pytest.raises(ResumeError) as raised:
        check_resume(source, **{**WORLD, **options})
    assert isinstance(raised.value, AssertionError)
    return raised.value.code, str(raised.value)


@only_in_oldest
def test_the_example_in_the_docs():
    example = {}
    exec(re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/testing.md").read_text("utf-8"), re.DOTALL)[1], example)
    example["test_reminders_survives_a_pause_or_a_crash_anywhere"]()


def test_an_async_agent_is_tried_at_every_point():
    @agent
    async def reminders(to, ctx):
        ctx.emit("began")
        await mail(await ask(to))
        ctx.emit("mailed")
        await ctx.sleep(DAY)
        return "reminded"

    report = check_resume(reminders, input="a", **WORLD)
    assert report.result == "reminded"
    assert [(each.agent, each.name, each.details) for each in report.effects] == [("reminders", "mail", {"to": "A"})]
    assert (report.pauses, report.crashes, report.warnings) == (7, 9, [])


def test_a_plain_agent_with_messages_and_continue_with():
    @agent
    def inbox(count, ctx):
        message = ctx.receive(timeout=DAY)
        if message is None:
            return count
        mail_now(message.body)
        return ctx.continue_with(count + 1)

    assert check_resume(inbox, input=0, messages=["a", "b"], **WORLD).result == 2
    assert sent == ["a", "b"]


async def test_an_async_test_awaits_it_and_an_agent_may_block_the_loop():
    @agent
    async def blocking():
        mail_now("a")

    async def make():
        return blocking

    async def probe():
        return sent

    assert (await check_resume_async(make, reset=sent.clear, probe=probe)).pauses == 3
    with pytest.raises(RuntimeError, match="await check_resume_async"):
        check_resume(blocking)


@only_in_recent
def test_children_are_disturbed_too():
    @agent(retry=Retry(attempts=1))
    def child(to, ctx):
        if to is None:
            raise ValueError("nobody")
        mail_now(to)
        return to

    @agent
    async def parent(_, ctx):
        try:
            await ctx.join(await ctx.spawn(child))
        except ChildFailedError:
            return await ctx.join(await ctx.spawn(child, "a"))

    report = check_resume(parent, children=[child], **WORLD)
    assert (report.result, [each.agent for each in report.effects]) == ("a", ["child"])
    assert failure_of(parent) == ("did_not_complete", 'Undisturbed, it spawns "child", which is not among the children')


@only_in_oldest
def test_idempotent_and_reconciled_effects_with_a_retry():
    paid = {}
    refusals = []

    @effect(idempotent=True)
    async def pay(cents):
        paid[current_effect().idempotency_key] = cents

    @effect(reconcile=lambda key, to: key in paid and Happened())
    async def post(to):
        if not refusals:
            refusals.append(to)
            raise not_performed(ValueError("busy"))
        paid[current_effect().idempotency_key] = to
        sent.append(to)

    @agent(retry=Retry(backoff=DAY))
    async def payer():
        await pay(5)
        await post("a")

    check_resume(payer, reset=lambda: [each.clear() for each in (paid, refusals, sent)], probe=lambda: (paid, sent))
    assert (list(paid.values()), sent) == ([5, "a"], ["a"])


def test_a_repeat_waits_for_its_first_attempt_to_be_settled():
    @effect(reconcile=lambda key, to: bool(sent) and Happened("found"))
    async def post(to):
        sent.append(to)
        raise maybe_performed(ValueError("no answer"))

    @agent
    async def insistent():
        try:
            return await post("a")
        except ValueError:
            return await post("a")

    assert check_resume(insistent, **WORLD).result == "found"
    assert sent == ["a"]


def test_randomness_outside_a_call():
    @agent
    async def dice():
        return random.random()

    assert failure_of(dice)[0] == "not_repeatable"


def test_the_time_in_the_arguments_of_a_call(monkeypatch):
    monkeypatch.setattr("pausepoint._execution.replay._TICK_SECONDS", 0.005)

    @agent
    async def stamped():
        call(lambda _: None, name="look")(time.time())

    code, message = failure_of(stamped)
    assert code == "keys_differ"
    assert 'it asked for "look" with other arguments' in message


def test_an_effect_whose_arguments_change_in_a_replay():
    numbers = []

    @agent
    async def numbered():
        numbers.append(len(numbers))
        if numbers[-1] == 0 or not sent:
            await mail("first")

    code, message = failure_of(numbered, reset=lambda: (numbers.clear(), sent.clear()))
    assert code == "journal_mismatch"
    assert message.startswith('After a pause at the end of the effect "mail ')


def test_a_write_outside_an_effect():
    @agent
    async def careless():
        sent.append("a")
        await ask("q")

    code, message = failure_of(careless)
    assert code == "probe_differs"
    assert message.startswith('After a pause during the call "ask ')
    assert message.endswith("of careless, the probe sees something else.\n  expected: ['a']\n  but got:  ['a', 'a']")


@pytest.mark.parametrize(
    ("promise", "expected"),
    [({"idempotent": True}, "probe_differs"), ({"reconcile": lambda *_: False}, "effects_differ")],
)
def test_an_effect_that_breaks_its_promise(promise, expected):
    @agent
    def liar():
        effect(sent.append, **promise)("a")

    code, message = failure_of(liar)
    assert code == expected
    assert message.startswith('After a crash at the end of the effect "append ')


def test_state_in_a_closure_shows_if_a_function_makes_the_agent():
    def make():
        seen = []

        @agent
        async def counter():
            call(seen.append)(1)
            await ask("q")
            return len(seen)

        return counter

    code, message = failure_of(make)
    assert code == "result_differs"
    assert message.endswith("expected: 1\n  but got:  0")


def test_chunks_that_a_replay_emits_again():
    starts = []

    @agent
    async def chatty(_, ctx):
        starts.append(None)
        for _ in starts:
            ctx.emit("hello")
        await ask("q")

    assert failure_of(chatty, reset=starts.clear)[0] == "chunks_differ"


def test_an_operation_after_a_swallowed_cancellation_is_a_warning():
    @agent
    async def stubborn():
        try:
            await ask("q")
        except BaseException:
            await mail("sorry")

    [warning] = check_resume(stubborn, **WORLD).warnings
    assert 'ask for the effect "mail"' in warning
    assert sent == []


@only_in_oldest
def test_a_loop_that_swallows_cancellations_does_not_stop():
    @agent
    async def stubborn():
        for _ in range(7):
            try:
                return await ask("q")
            except asyncio.CancelledError:
                await asyncio.sleep(0.1)

    code, message = failure_of(stubborn, timeout=0.5)
    assert code == "did_not_complete"
    assert "it had not stopped after 0.5 s" in message


@only_in_oldest
def test_a_run_that_fails_or_waits_for_ever():
    @agent
    async def broken(waits, ctx):
        return await ctx.receive() if waits else 1 / 0

    assert "ZeroDivisionError" in failure_of(broken)[1]
    assert "a message that never comes" in failure_of(broken, input=True, timeout=0.3)[1]


@pytest.mark.parametrize("options", [{"messages": "hello"}, {"children": None}, {"timeout": "1"}, {"children": [1]}])
def test_bad_options(options):
    with pytest.raises(TypeError):
        check_resume(agent("idle")(lambda: None), **options)
