"""What a pause means for Python's own kinds of code. conformance/ has what every SDK must do."""

import asyncio
import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from anyio.to_thread import run_sync

from pausepoint import agent, call, effect
from support import async_wait_for, wait_for


@pytest.fixture
def tools(outside):
    class Tools:
        @staticmethod
        def hit(name):
            return httpx.post(f"{outside.url}/hit/{name}", timeout=60, verify=False).json()

        @staticmethod
        async def async_hit(name):
            async with httpx.AsyncClient(timeout=60, verify=False) as http:
                return (await http.post(f"{outside.url}/hit/{name}")).json()

    Tools.think, Tools.pay = call(Tools.async_hit, name="think"), effect(Tools.async_hit, name="pay")
    Tools.plain_think, Tools.plain_pay = call(Tools.hit, name="think"), effect(Tools.hit, name="pay")
    return Tools


def waiting_on(what):
    return lambda run: run["status"] == "pausing" and run["pause"].get("waitingOn") == what


async def resumed(api, hold_id, run_id):
    api.resume(hold_id)
    return (await api.async_until(run_id, "completed"))["result"]


async def test_finally_runs_and_except_exception_cannot_defeat_a_pause(api, work, agent_name, outside, tools):
    seen = []

    @agent(agent_name)
    async def payer():
        try:
            for name in ("first", "second"):
                try:
                    await tools.think(f"think-{name}")
                    await tools.pay(name)
                except Exception:
                    seen.append("caught")
        finally:
            await asyncio.sleep(0.01)
            seen.append("finally")

    answer = outside.stall("think-second")
    await work(payer)
    run_id = api.start(agent_name)
    await outside.async_reached("think-second")
    hold_id = api.pause(run_id)
    run = await api.async_until(run_id, "paused")
    assert seen == ["finally"]
    assert (run["pause"]["outcome"], run["warnings"]) == ("clean", [])
    answer()
    await resumed(api, hold_id, run_id)
    assert outside.names() == ["think-first", "first", "think-second", "think-second", "second"]


async def test_finally_waits_for_the_effects_of_every_branch(api, work, agent_name, outside, tools):
    seen = []

    @agent(agent_name)
    async def payer():
        try:
            return await asyncio.gather(tools.pay("pay"), tools.think("think"))
        finally:
            seen.append("finally")

    answer_pay, answer_think = outside.stall("pay"), outside.stall("think")
    await work(payer)
    run_id = api.start(agent_name)
    await outside.async_reached("pay")
    await outside.async_reached("think")
    hold_id = api.pause(run_id)
    await api.async_until(run_id, waiting_on("effects"))
    assert seen == []
    answer_pay()
    await api.async_until(run_id, "paused")
    assert seen == ["finally"]
    answer_think()
    assert await resumed(api, hold_id, run_id) == ["pay done", "think done"]
    assert outside.count("pay") == 1


@pytest.mark.parametrize("group", ["gather", "create_task", "TaskGroup"])
async def test_each_task_is_cancelled_once_and_awaited(api, work, agent_name, outside, tools, group):
    if group == "TaskGroup" and not hasattr(asyncio, "TaskGroup"):
        pytest.skip("It came with Python 3.11")
    cleaned = []

    async def branch(number):
        try:
            await (tools.think("think") if number else asyncio.Event().wait())
        finally:
            await asyncio.sleep(0.05 * number)
            cleaned.append(number)

    @agent(agent_name)
    async def parent():
        if group == "gather":
            await asyncio.gather(*map(branch, range(3)))
        elif group == "create_task":
            await asyncio.wait([asyncio.create_task(branch(number)) for number in range(3)])
        else:
            async with asyncio.TaskGroup() as tasks:
                for number in range(3):
                    tasks.create_task(branch(number))

    outside.stall("think")
    await work(parent)
    run_id = api.start(agent_name)
    await outside.async_reached("think", 2)
    api.pause(run_id)
    await api.async_until(run_id, "paused")
    assert sorted(cleaned) == [0, 1, 2]


@pytest.mark.parametrize("how", ["plain agent", "to_thread", "run_in_executor", "pool", "Thread", "anyio"])
async def test_a_thread_keeps_its_run_pausing_until_it_reaches_an_operation(api, work, agent_name, outside, tools, how):
    entered, go_on, paid = threading.Event(), threading.Event(), threading.Event()

    def slow():
        entered.set()
        go_on.wait(60)
        tools.plain_pay("pay")
        paid.set()

    def quietly():
        with contextlib.suppress(asyncio.CancelledError):
            slow()

    async def start_thread():
        if how == "to_thread":
            await asyncio.to_thread(slow)
        elif how == "anyio":
            await run_sync(slow)
        elif how == "Thread":
            threading.Thread(target=quietly).start()
            await async_wait_for("the payment", paid.is_set)
        else:
            await asyncio.get_running_loop().run_in_executor(ThreadPoolExecutor() if how == "pool" else None, slow)

    await work(agent(agent_name)(slow if how == "plain agent" else start_thread))
    run_id = api.start(agent_name)
    await async_wait_for("the thread", entered.is_set)
    hold_id = api.pause(run_id)
    await api.async_until(run_id, waiting_on("untracked_code"))
    go_on.set()
    run = await api.async_until(run_id, "paused")
    assert (outside.count("pay"), run["warnings"]) == (0, [])
    await resumed(api, hold_id, run_id)
    assert outside.count("pay") == 1


async def test_a_plain_call_is_waited_for_and_kept(api, work, agent_name, outside, tools):
    @agent(agent_name)
    def thinker(_, ctx):
        thought = tools.plain_think("think")
        ctx.sleep(0)
        return thought

    answer = outside.stall("think")
    await work(thinker)
    run_id = api.start(agent_name)
    await outside.async_reached("think")
    hold_id = api.pause(run_id)
    await api.async_until(run_id, waiting_on("calls"))
    answer()
    await api.async_until(run_id, "paused")
    assert await resumed(api, hold_id, run_id) == "think done"
    assert outside.count("think") == 1


@pytest.mark.parametrize("how", ["on the loop", "in a pool", "in a loop of its own"])
async def test_an_effect_is_drained_wherever_it_blocks(api, work, agent_name, outside, tools, how):
    async def on_the_loop():
        await asyncio.gather(tools.think("first"), tools.think("second"))
        if how == "in a pool":
            with ThreadPoolExecutor() as pool:
                return list(pool.map(tools.plain_pay, ["pay"])) + list(pool.map(tools.plain_pay, ["mail"]))
        return [tools.plain_pay("pay"), tools.plain_pay("mail")]

    async def both():
        return [await tools.pay("pay"), await tools.pay("mail")]

    def own_loop():
        return asyncio.run(both())

    def operate():
        run_id = api.start(agent_name)
        outside.reached("pay")
        hold_id = api.pause(run_id)
        api.until(run_id, waiting_on("effects"))
        answer()
        api.until(run_id, "paused")
        assert outside.count("mail") == 0
        api.resume(hold_id)
        return api.until(run_id, "completed")["result"]

    answer = outside.stall("pay")
    await work(agent(agent_name)(own_loop if how == "in a loop of its own" else on_the_loop))
    assert await asyncio.to_thread(operate) == ["pay done", "mail done"]
    assert (outside.count("pay"), outside.count("mail")) == (1, 1)


async def test_a_blocked_loop_makes_no_worker_look_lost_and_no_run_look_paused(api, work, agent_name, outside, tools):
    @call
    async def blocks_the_loop():
        return tools.hit("block")

    @agent(agent_name)
    async def careless(input, ctx):
        await (blocks_the_loop() if input == "blocks" else tools.think("think"))
        await tools.pay(input)

    def heard_at():
        return next(each["lastSeenAt"] for each in api.get("/workers")["items"] if each["id"] == worker.id)

    def operate():
        bystander = api.start(agent_name, "bystander")
        outside.reached("think")
        blocker = api.start(agent_name, "blocks")
        outside.reached("block")
        before = heard_at()
        api.pause(bystander, blocker)
        for run_id in (bystander, blocker):
            api.until(run_id, waiting_on("calls"))
        wait_for("a heartbeat", lambda: heard_at() != before)
        assert [api.run(run_id)["status"] for run_id in (bystander, blocker)] == ["pausing", "pausing"]
        unblock()
        for run_id in (bystander, blocker):
            assert api.until(run_id, "paused")["pause"]["outcome"] == "clean"

    outside.stall("think")
    unblock = outside.stall("block")
    worker = await work(careless)
    await asyncio.to_thread(operate)
    assert outside.names() == ["think", "block"]


@pytest.mark.parametrize("kind", ["async", "plain"])
async def test_code_that_swallows_the_pause_does_nothing_more_and_is_reported(
    api, work, agent_name, outside, tools, kind
):
    async def swallows():
        for name in ("first", "second"):
            with contextlib.suppress(BaseException):
                await tools.pay(name)

    def plain_swallows():
        for name in ("first", "second"):
            with contextlib.suppress(BaseException):
                tools.plain_pay(name)

    answer = outside.stall("first")
    await work(agent(agent_name)(swallows if kind == "async" else plain_swallows))
    run_id = api.start(agent_name)
    await outside.async_reached("first")
    hold_id = api.pause(run_id)
    await api.async_until(run_id, waiting_on("effects"))
    answer()
    run = await api.async_until(run_id, lambda run: run["status"] == "paused" and run["warnings"])
    assert [warning["code"] for warning in run["warnings"]] == ["work_while_unwinding"]
    assert outside.names() == ["first"]
    await resumed(api, hold_id, run_id)
    assert outside.names() == ["first", "second"]


async def test_a_run_is_pausing_until_its_clean_up_has_ended(api, work, agent_name, outside, tools):
    cleaned = asyncio.Event()

    @agent(agent_name)
    async def slow_to_leave():
        try:
            await tools.think("think")
        finally:
            await cleaned.wait()

    outside.stall("think")
    await work(slow_to_leave)
    run_id = api.start(agent_name)
    await outside.async_reached("think")
    api.pause(run_id)
    run = await api.async_until(run_id, lambda run: run["warnings"])
    assert waiting_on("clean_up")(run)
    cleaned.set()
    await api.async_until(run_id, "paused")
