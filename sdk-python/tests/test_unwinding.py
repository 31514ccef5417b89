"""A pause reaches all of a run's code, and lets its clean-up finish, however the code was started."""

import asyncio
import contextlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import pytest

from pausepoint import agent, call, effect
from support import async_wait_for


async def forever():
    await asyncio.Event().wait()


async def pause_when(api, agent_name, is_ready):
    run_id = api.start(agent_name)
    await async_wait_for("the agent", is_ready)
    api.pause(run_id)
    return run_id


@pytest.mark.parametrize("operation", ["call", "effect"])
async def test_a_pause_reaches_a_threads_own_loop_while_the_workers_loop_waits_for_it(
    api, work, agent_name, outside, operation
):
    ended = []

    async def hit():
        async with httpx.AsyncClient(timeout=60, verify=False) as http:
            await http.post(f"{outside.url}/hit/{operation}")

    async def inner(ctx):
        await (call if operation == "call" else effect)(hit)()
        await ctx.receive()

    @agent(agent_name)
    async def bridges(_, ctx):
        # This is how many libraries call async code from a plain function.
        ended.append(bool(wait([ThreadPoolExecutor().submit(asyncio.run, inner(ctx))], timeout=20).done))

    def operate():
        run_id = api.start(agent_name)
        outside.reached(operation)
        api.pause(run_id)
        if operation == "effect":
            api.until(run_id, lambda run: run["pause"].get("waitingOn") == "effects")
        answer()
        return api.until(run_id, "paused")

    answer = outside.stall(operation)
    await work(bridges)
    run = await asyncio.to_thread(operate)
    assert (ended, run["pause"]["outcome"]) == ([True], "clean")


async def test_a_task_that_once_survived_a_cancellation_is_cancelled(api, work, agent_name):
    waiting = []

    async def survives():
        # The task's count of cancellations stays at 1, as it does with some libraries' time-outs.
        asyncio.current_task().cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await forever()
        waiting.append(True)
        await forever()

    @agent(agent_name)
    async def parent():
        child = asyncio.create_task(survives())
        await survives()
        await child

    await work(parent)
    await api.async_until(await pause_when(api, agent_name, lambda: len(waiting) == 2), "paused")


@pytest.mark.skipif(sys.version_info < (3, 11), reason="asyncio.timeout came with Python 3.11")
async def test_a_time_out_that_comes_with_the_pause_is_not_taken_for_it(api, work, agent_name):
    timeouts = []

    async def polls():
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(None) as timeout:
                timeouts.append(timeout)
                try:
                    await forever()
                finally:
                    await asyncio.sleep(0.05)
        await forever()

    @agent(agent_name)
    async def parent():
        try:
            await asyncio.wait([asyncio.create_task(polls())])
        finally:
            timeouts[0].reschedule(0)

    await work(parent)
    await api.async_until(await pause_when(api, agent_name, lambda: timeouts), "paused")


@pytest.mark.parametrize("where", ["task", "generator"])
async def test_clean_up_that_outlasts_the_function_is_not_interrupted(api, work, agent_name, where):
    seen = []

    async def close():
        await asyncio.sleep(0.05)
        seen.append("closed")

    async def branch():
        try:
            seen.append("open")
            await forever()
        finally:
            await asyncio.create_task(close())

    async def rows():
        try:
            seen.append("open")
            yield
        finally:
            await close()

    @agent(agent_name)
    async def parent():
        if where == "task":
            await asyncio.gather(forever(), branch())
        async for _ in rows():
            await forever()

    await work(parent)
    await api.async_until(await pause_when(api, agent_name, lambda: seen), "paused")
    assert seen == ["open", "closed"]


async def test_an_effect_that_outlives_the_effect_around_it_is_waited_for(api, work, agent_name):
    began, may_end = asyncio.Event(), asyncio.Event()

    @effect
    async def pay():
        began.set()
        await may_end.wait()

    async def decline():
        await began.wait()
        raise ValueError("Declined")

    @effect
    async def pay_all():
        await asyncio.gather(pay(), decline())

    @agent(agent_name)
    async def payer():
        with contextlib.suppress(ValueError):
            await pay_all()
        await forever()

    await work(payer)
    run_id = await pause_when(api, agent_name, began.is_set)
    run = await api.async_until(run_id, lambda run: run["status"] == "paused" or run["pause"].get("waitingOn"))
    assert run["status"] == "pausing"
    may_end.set()
    await api.async_until(run_id, "paused")


async def test_an_effect_in_a_futures_callback_passes_the_gate(api, work, agent_name):
    go_on, paid, submitted = threading.Event(), [], []
    pool = ThreadPoolExecutor(1)

    @agent(agent_name)
    async def payer():
        pool.submit(go_on.wait, 60).add_done_callback(lambda _: effect(paid.append)("paid"))
        submitted.append(True)
        await forever()

    await work(payer)
    run_id = await pause_when(api, agent_name, lambda: submitted)
    await api.async_until(run_id, lambda run: run["pause"].get("waitingOn"))
    go_on.set()
    await api.async_until(run_id, "paused")
    assert pool.submit(list, paid).result(60) == []


@pytest.mark.parametrize("factory", ["none", "eager before", "eager after"])
async def test_tasks_are_followed_whatever_the_programs_task_factory(api, work, agent_name, outside, factory):
    if factory != "none" and sys.version_info < (3, 12):
        pytest.skip("Eager tasks came with Python 3.12")
    seen = []

    async def branch():
        try:
            # It uses anyio, which must recognise an eager factory to work with one.
            async with httpx.AsyncClient(verify=False) as http:
                seen.append((await http.post(f"{outside.url}/hit/read")).json())
            await forever()
        finally:
            seen.append("ended")

    @agent(agent_name)
    async def parent():
        await asyncio.wait([asyncio.create_task(branch())])

    loop = asyncio.get_running_loop()
    if factory == "eager before":
        loop.set_task_factory(asyncio.eager_task_factory)
    await work(parent)
    if factory != "eager before":
        loop.set_task_factory(None if factory == "none" else asyncio.eager_task_factory)
    run_id = await pause_when(api, agent_name, lambda: seen)
    await api.async_until(run_id, "paused")
    assert seen == ["read done", "ended"]
