"""A framework tells only the model of a tool's error, so the operator must hear of a mistake in some other way."""

import asyncio
from contextlib import suppress

import pytest

from pausepoint import agent, call, effect
from pausepoint.testing import check_resume
from support import async_wait_for


def agent_that_swallows(name, tool):
    @agent(name)
    def framework():
        try:
            return tool(object(), "A-1")
        except TypeError as error:
            return str(error)

    return framework


def refund(context, order):
    return "refunded"


@pytest.mark.parametrize("wrap", [call, effect])
async def test_arguments_that_identify_nothing_show_as_a_failed_call(api, work, agent_name, caplog, wrap):
    await work(agent_that_swallows(agent_name, wrap(refund)))
    run = await api.async_until(api.start(agent_name), "completed")
    assert run["result"].startswith("refund's arguments.context is an object")
    [operation] = api.operations(run["id"])
    assert (operation["kind"], operation["name"], operation["status"]) == ("call", "refund", "failed")
    assert "`identity`" in str(api.get(f"/runs/{run['id']}/operations/{operation['operationId']}"))
    assert f"Run {run['id']}: {run['result']}" in caplog.messages


def test_an_identity_that_raises_is_logged(caplog):
    check_resume(agent_that_swallows("careless", effect(refund, identity=lambda order: order)))
    assert 'The identity function of "refund" raised TypeError' in caplog.messages


@effect(name="refund")
async def async_refund(order):
    return "refunded"


async def forgets_await():
    async_refund("A-1")


async def forgets_to_await_a_spawn(_, ctx):
    ctx.spawn("child")


def swallows(tool):
    def framework():
        with suppress(Exception):
            tool()

    return framework


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
@pytest.mark.parametrize(
    ("function", "subject"),
    [
        (forgets_await, 'the effect "refund" was never awaited'),
        (forgets_to_await_a_spawn, "a spawn was never awaited"),
        (swallows(lambda: effect(refund)(object(), 1)), "was refused, because its arguments cannot be read"),
        (swallows(lambda: effect(refund, identity=lambda: 1)(1, 1)), "because its identity function raised"),
        (swallows(call(lambda: effect(refund)(1, 1), name="plan")), 'was refused, because it was used inside "plan"'),
    ],
)
def test_check_resume_lists_an_effect_that_was_not_done(function, subject):
    [warning] = check_resume(agent("careless")(function)).warnings
    assert subject in warning


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_effect_that_a_pause_keeps_from_being_awaited_is_not_lost():
    @agent
    async def careful():
        for refunding in [async_refund("A-1"), async_refund("A-2")]:
            await refunding

    assert check_resume(careful).warnings == []


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
async def test_the_operator_is_warned_of_effects_that_were_not_done(api, work, agent_name):
    completed, tasks = asyncio.Event(), []

    async def late():
        await completed.wait()
        await async_refund("A-2")

    @agent(agent_name)
    async def careless():
        async_refund("A-1")
        tasks.append(asyncio.create_task(late()))

    await work(careless)
    run_id = api.start(agent_name)
    await api.async_until(run_id, "completed")
    completed.set()
    for subject in ("was never awaited", "was asked for after the function had ended"):
        await async_wait_for(subject, lambda subject=subject: f'"refund" {subject}' in str(api.run(run_id)["warnings"]))
