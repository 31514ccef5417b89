"""A fault in the worker's surroundings, or a mistake in an agent, leaves no run stuck and is explained."""

import asyncio
import gc
import logging
import ssl
import threading

import httpx
import pytest

from pausepoint import Retry, agent, call, effect, maybe_performed
from support import async_wait_for


def broken_tls():
    # httpx lets this one through as it is.
    raise ssl.SSLError("decryption failed or bad record mac")


def proxys_page():
    return httpx.Response(403, html="<h1>Forbidden</h1>")


@pytest.mark.parametrize("fault", [broken_tls, proxys_page])
async def test_each_request_is_sent_again_after_a_fault(api, work, agent_name, monkeypatch, fault):
    routes, paid = ["/batch", "/runs/"], []
    if fault is broken_tls:
        routes += ["/stream", "/workers"]
    send = httpx.AsyncClient.send

    async def faulty(client, request, **options):
        route = next((route for route in routes if route in request.url.path), None)
        if route is None:
            return await send(client, request, **options)
        routes.remove(route)
        return fault()

    monkeypatch.setattr(httpx.AsyncClient, "send", faulty)
    await asyncio.wait_for(work(agent(agent_name)(lambda: effect(paid.append)("paid"))), 20)
    # An assignment of this size is fetched.
    await api.async_until(api.start(agent_name, "x" * 300_000), "completed")
    assert (routes, paid) == ([], ["paid"])


async def test_a_log_handler_may_use_ctx_while_the_worker_logs_its_trouble(api, work, agent_name, monkeypatch):
    contexts, stuck, faults = [], [], []
    send = httpx.AsyncClient.send

    async def faulty(client, request, **options):
        return faults.pop()() if faults and "/batch" in request.url.path else await send(client, request, **options)

    class ToProgress(logging.Handler):
        def emit(self, record):
            # This thread stands for an agent's, which holds the handler's lock and then wants the worker's.
            thread = threading.Thread(target=contexts[0].progress, kwargs={"note": record.getMessage()})
            thread.start()
            thread.join(5)
            stuck.append(thread.is_alive())

    @agent(agent_name)
    async def sleeper(_, ctx):
        contexts.append(ctx)
        faults.extend([proxys_page] * 2)
        await ctx.sleep(0)

    monkeypatch.setattr(httpx.AsyncClient, "send", faulty)
    monkeypatch.setattr(logging.getLogger("pausepoint"), "handlers", [ToProgress()])
    await work(sleeper)
    await api.async_until(api.start(agent_name), "completed")
    assert stuck == [False]


async def test_a_thread_that_cannot_start_fails_the_attempt(api, work, agent_name, monkeypatch):
    await work(agent(agent_name, retry=Retry(attempts=2, backoff=0))(lambda: None))
    start = threading.Thread.start

    def limited(thread):
        if agent_name in thread.name:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    run = await api.async_until(api.start(agent_name), "failed")
    assert run["error"]["message"] == "can't start new thread"


async def test_keyboard_interrupt_in_a_thread_is_an_error_like_any_other(api, work, agent_name):
    @agent(agent_name, retry=Retry(attempts=1))
    def gives_up():
        raise KeyboardInterrupt

    await work(gives_up)
    assert (await api.async_until(api.start(agent_name), "failed"))["error"]["name"] == "KeyboardInterrupt"


async def test_a_reconcile_whose_error_cannot_be_printed_blocks_the_run(api, work, agent_name):
    class UnprintableError(Exception):
        def __str__(self):
            return self.missing

    async def reconcile(_):
        raise UnprintableError

    @effect(reconcile=reconcile)
    async def pay():
        raise maybe_performed(ValueError())

    await work(agent(agent_name, retry=Retry(backoff=0))(pay))
    await api.async_until(api.start(agent_name), "blocked")


async def test_an_agent_can_stop_its_own_worker(api, work, agent_name):
    @agent(agent_name)
    async def retires():
        await worker.stop()

    worker = await work(retires)
    run_id = api.start(agent_name)
    await api.async_until(run_id, lambda run: run["status"] == "queued" and run["epoch"] > 0)
    await worker.stop()


async def test_an_effect_that_comes_after_the_functions_end_is_logged(api, work, agent_name, caplog):
    tasks = []

    @effect
    async def notify():
        raise AssertionError

    @agent(agent_name)
    async def forgets():
        tasks.append(asyncio.create_task(notify()))

    await work(forgets)
    await api.async_until(api.start(agent_name), "completed")
    await async_wait_for("the task", tasks[0].done)
    assert tasks[0].cancelled()
    assert 'the effect "notify" was not carried out' in caplog.text


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
async def test_typical_mistakes_are_explained(api, work, agent_name):
    @call
    async def think(about):
        return about

    @agent(agent_name, retry=Retry(attempts=1))
    async def careless(mistake):
        if mistake == "result":
            return think(1)
        await (think(think(1)) if mistake == "argument" else think())

    await work(careless)
    runs = {mistake: api.start(agent_name, mistake) for mistake in ("result", "argument", "arguments")}
    said = {mistake: (await api.async_until(id_, "failed"))["error"]["message"] for mistake, id_ in runs.items()}
    assert "await" in said["result"]
    assert "await" in said["argument"]
    assert said["arguments"].startswith("think: missing")
    # Python warns of a coroutine when it collects it, which would otherwise be during a later test.
    gc.collect()
