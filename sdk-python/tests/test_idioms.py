"""Python's own ways of branching take the same course in a replay as they did the first time.

Who wins each race is left to chance, so no test depends on timing. An agent stores what it saw in an effect, and its
result says whether the execution that completed saw the same.
"""

import asyncio
import concurrent.futures
import contextlib
import random
import sys
import time

import httpx
import pytest

from pausepoint import agent, call, effect
from pausepoint.testing import check_resume

needs_3_11 = pytest.mark.skipif(sys.version_info < (3, 11), reason="Python 3.10 lacks it")


@call
async def fetch(name):
    await asyncio.sleep(random.choice([0, 0, 0.002, 0.004]))
    return name


@call
def fetch_now(name):
    time.sleep(random.choice([0, 0, 0.002, 0.004]))
    return name


@call
async def hang():
    await asyncio.Event().wait()


@call
async def refuse():
    await asyncio.sleep(random.choice([0, 0.002]))
    raise ValueError("refused")


@effect
async def post(name):
    await asyncio.sleep(random.choice([0, 0.002]))
    return name


@agent
async def child():
    await asyncio.sleep(0.01)
    return "done"


async def gather(ctx):
    seen = []

    async def branch(name):
        seen.append(await fetch(name))
        seen.append(await post(name))

    await asyncio.gather(branch("a"), branch("b"))
    return seen


async def first_completed(ctx):
    tasks = [asyncio.create_task(fetch(name)) for name in "abc"]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    return sorted(task.result() for task in done)


async def first_completed_leaving_the_losers(ctx):
    tasks = [asyncio.create_task(fetch(name)) for name in "abc"]
    done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    return sorted(task.result() for task in done)


async def as_completed(ctx):
    return [await each for each in asyncio.as_completed([fetch(name) for name in "abc"])]


async def wait_for_a_call_that_hangs(ctx):
    with contextlib.suppress(asyncio.TimeoutError):
        return await asyncio.wait_for(hang(), 0.01)


async def wait_for_a_call_that_may_be_in_time(ctx):
    with contextlib.suppress(asyncio.TimeoutError):
        return await asyncio.wait_for(fetch("a"), 0.003)


async def wait_for_an_effect(ctx):
    @effect
    async def slow():
        await asyncio.sleep(0.02)
        return "done"

    with contextlib.suppress(asyncio.TimeoutError):
        return await asyncio.wait_for(slow(), 0.005)


async def timeout_round_two_calls(ctx):
    seen = []
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(0.02):
            seen.append(await fetch("a"))
            await hang()
    return seen


async def wait_for_a_receive(ctx):
    seen = []
    with contextlib.suppress(asyncio.TimeoutError):
        while True:
            seen.append((await asyncio.wait_for(ctx.receive(), 0.02)).body)
    return seen


async def timeout_round_a_receive(ctx):
    seen = []
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(0.02):
            while True:
                seen.append((await ctx.receive()).body)
    return seen


async def wait_for_a_sleep(ctx):
    with contextlib.suppress(asyncio.TimeoutError):
        await asyncio.wait_for(ctx.sleep(60), 0.002)
        return "slept"


async def wait_for_a_join(ctx):
    run_id = await ctx.spawn(child)
    seen = None
    with contextlib.suppress(asyncio.TimeoutError):
        seen = await asyncio.wait_for(ctx.join(run_id), 0.002)
    return [seen, await ctx.join(run_id)]


async def task_group_with_a_failing_branch(ctx):
    seen = []

    async def branch(name):
        seen.append(await fetch(name))

    try:
        async with asyncio.TaskGroup() as group:
            group.create_task(branch("a"))
            group.create_task(refuse())
            group.create_task(branch("b"))
            group.create_task(hang())
    except Exception as errors:
        seen.append(str(errors.exceptions[0]))
    return seen


async def semaphore(ctx):
    seen, slots = [], asyncio.Semaphore(2)

    async def branch(name):
        async with slots:
            seen.append(await fetch(name))

    await asyncio.gather(*map(branch, "abcd"))
    return seen


async def thread_pool_map(ctx):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return list(pool.map(fetch_now, "abc"))


IDIOMS = [
    gather,
    first_completed,
    first_completed_leaving_the_losers,
    as_completed,
    wait_for_a_call_that_hangs,
    wait_for_a_call_that_may_be_in_time,
    wait_for_an_effect,
    pytest.param(timeout_round_two_calls, marks=needs_3_11),
    wait_for_a_receive,
    pytest.param(timeout_round_a_receive, marks=needs_3_11),
    wait_for_a_sleep,
    wait_for_a_join,
    pytest.param(task_group_with_a_failing_branch, marks=needs_3_11),
    semaphore,
    thread_pool_map,
]


@pytest.mark.parametrize("idiom", IDIOMS)
def test_a_replay_takes_the_same_course(idiom):
    @agent
    async def racer(_, ctx):
        seen = await idiom(ctx)

        @effect
        async def store():
            return seen

        stored = await store()
        return "the same" if stored == seen else f"{stored} at first, and then {seen}"

    report = check_resume(racer, messages=["hello"], children=[child])
    assert report.result == "the same"


async def test_a_time_out_around_an_effect_is_replayed_on_a_real_server(api, work, agent_name, outside):
    @effect
    async def pay():
        async with httpx.AsyncClient(verify=False) as http:
            await http.post(f"{outside.url}/hit/pay")

    @agent(agent_name)
    async def impatient(_, ctx):
        try:
            await asyncio.wait_for(pay(), 0.05)
        except asyncio.TimeoutError:
            timed_out.set()
            return (await ctx.receive()).body

    timed_out = asyncio.Event()
    answer = outside.stall("pay")
    await work(impatient)
    run_id = api.start(agent_name)
    await timed_out.wait()
    answer()
    hold_id = api.pause(run_id)
    await api.async_until(run_id, "paused")
    api.resume(hold_id)
    api.post(f"/runs/{run_id}/messages", {"body": "hello"})
    assert (await api.async_until(run_id, "completed"))["result"] == "hello"
    assert outside.names() == ["pay"]
