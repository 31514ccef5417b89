import asyncio
import contextvars
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timezone

import httpx
import pytest

from pausepoint import (
    EffectRejectedError,
    Happened,
    PausepointError,
    Usage,
    attach,
    call,
    current_effect,
    effect,
    not_performed,
)
from pausepoint._attach import run as attached_run
from pausepoint._client import api as client_api
from support import async_wait_for, wait_for

ASKING = "POST .*/effects$"


@pytest.fixture
def attached(server, network, agent_name, monkeypatch):
    monkeypatch.setattr(attached_run, "_ONE_WAIT_MS", 250)
    return lambda suffix="": attach(agent_name + suffix, url=network.url, token=server.token)


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as pool:
        yield pool


@pytest.fixture
def hit(outside):
    with httpx.Client(base_url=outside.url, timeout=60, verify=False) as http:
        yield lambda name: http.post(f"/hit/{name}", params={"key": current_effect().idempotency_key}).json()


@pytest.fixture
def pay(hit):
    @effect(name="pay")
    def pay(order="A-1"):
        return hit("pay")

    return pay


@pytest.fixture
def async_pay(hit):
    @effect(name="pay")
    async def pay(order="A-1"):
        return await asyncio.to_thread(hit, "pay")

    return pay


def effects_of(api, run_id):
    return api.get(f"/runs/{run_id}/effects")["items"]


def statuses(api, run_id):
    return sorted(one["status"] for one in effects_of(api, run_id))


def held_in(api, run_id):
    return wait_for("a held effect", lambda: [one for one in effects_of(api, run_id) if one["status"] == "held"])[0]


def code_of(action):
    with pytest.raises(PausepointError) as raised:
        action()
    return raised.value.code


def test_a_pause_drains_one_effect_and_holds_the_next_in_a_thread_that_began_earlier(attached, api, outside, pay):
    go = threading.Event()
    earlier = threading.Thread(target=lambda: (go.wait(), pay("A-1"), pay("A-2")), daemon=True)
    earlier.start()
    answer = outside.stall("pay")
    with attached() as job:
        go.set()
        outside.reached("pay")
        hold_id = api.pause(job.run_id)
        assert api.run(job.run_id)["status"] == "pausing"
        answer()
        assert held_in(api, job.run_id)["details"] == {"order": "A-2"}
        run = api.until(job.run_id, "paused")
        assert (run["kind"], run["doubts"], run["lastCheckpointAt"], outside.count("pay")) == ("attached", [], None, 1)
        api.resume(hold_id)
        earlier.join()
    assert len(set(outside.keys("pay"))) == 2
    assert (api.run(job.run_id)["status"], statuses(api, job.run_id)) == ("completed", ["succeeded"] * 2)


def test_a_rejection_and_a_kill_raise(attached, api, outside, pay, threads):
    with attached() as job:
        api.pause(job.run_id)
        paying = threads.submit(pay)
        api.post(f"/runs/{job.run_id}/effects/{held_in(api, job.run_id)['id']}/reject", {"reason": "Wrong order"})
        with pytest.raises(EffectRejectedError) as raised:
            paying.result()
        assert raised.value.reason == "Wrong order"

        paying = threads.submit(pay, "A-2")
        held_in(api, job.run_id)
        api.post(f"/runs/{job.run_id}/kill", {"reason": "Enough"})
        assert code_of(paying.result) == code_of(pay) == "run_killed"
    assert outside.count("pay") == 0


def test_each_end_is_reported_for_what_it_proves(attached, api):
    @effect
    def end(index, due=None):
        if isinstance(ends[index], BaseException):
            raise ends[index]
        return ends[index]

    errors = [ValueError("No such order"), not_performed(TimeoutError()), TimeoutError(), KeyboardInterrupt()]
    ends = [*errors, threading.Lock(), "x" * 5_000_000]
    with attached() as job:
        for index, error in enumerate(errors):
            with pytest.raises(type(error)) as raised:
                end(index, datetime(2027, 1, 31, tzinfo=timezone.utc))
            assert raised.value is error
        assert [end(4), end(5)] == ends[4:]
        # It could not be told from a repeat.
        with pytest.raises(TypeError, match=r"end's arguments.due is an object.*`identity`"):
            end(4, object())
    found = sorted(effects_of(api, job.run_id), key=lambda one: one["details"]["index"])
    assert [one["status"] for one in found] == ["failed", "failed", "unknown", "unknown", "succeeded", "succeeded"]
    assert found[0]["details"]["due"].startswith("2027-01-31")


def test_the_repeat_of_an_unknown_effect_waits_for_a_verdict(attached, api, outside, pay, threads):
    outside.reset_once("pay")
    with attached() as job:
        with pytest.raises(httpx.TransportError):
            pay()
        repeat = threads.submit(pay)
        first_id = held_in(api, job.run_id)["repeatOf"]
        api.post(f"/runs/{job.run_id}/effects/{first_id}/resolve", {"happened": True})
        assert code_of(repeat.result) == "already_performed"
    assert outside.count("pay") == 1


@pytest.mark.parametrize(
    ("options", "result", "attempts"),
    [
        ({"idempotent": True}, "pay done", 2),
        ({"reconcile": lambda key: False}, "pay done", 2),
        ({"reconcile": lambda key: Happened("found")}, "found", 1),
    ],
)
def test_a_repeat_that_can_settle_itself_does(options, result, attempts, attached, api, outside, hit):
    pay = effect(name="pay", **options)(lambda: hit("pay"))
    outside.reset_once("pay")
    with attached() as job:
        with pytest.raises(httpx.TransportError):
            pay()
        assert pay() == result
    assert outside.keys("pay") == outside.keys("pay")[:1] * attempts
    assert statuses(api, job.run_id) == ["failed"] * (attempts - 1) + ["succeeded"]


async def test_a_cancellation_drops_a_held_effect_and_spares_an_admitted_one(attached, api, outside, async_pay):
    answer = outside.stall("pay")
    async with attached() as job:
        admitted = asyncio.create_task(async_pay("A-1"))
        await outside.async_reached("pay")
        hold_id = api.pause(job.run_id)
        held = asyncio.create_task(async_pay("A-2"))
        await asyncio.to_thread(held_in, api, job.run_id)
        admitted.cancel()
        held.cancel()
        await asyncio.wait([held])
        assert api.run(job.run_id)["status"] == "pausing"
        api.resume(hold_id)
        answer()
        await asyncio.wait([admitted])
    assert (admitted.cancelled(), held.cancelled(), outside.count("pay")) == (True, True, 1)
    assert [one["status"] for one in effects_of(api, job.run_id) if one["details"]["order"] == "A-1"] == ["succeeded"]
    assert "unknown" not in statuses(api, job.run_id)


async def test_a_silence_and_an_effect_that_blocks_the_loop_outlast_their_terms(attached, api, network, monkeypatch):
    monkeypatch.setattr(attached_run, "_IDLE_SECONDS", 3)
    monkeypatch.setattr(attached_run, "_ADMISSION_SECONDS", 3)

    @effect
    async def slow():
        api.pause(busy.run_id)
        wait_for("more renewals than fit in one term", lambda: network.count("/extend") > 5)
        return api.run(busy.run_id)["status"], api.run(quiet_id)["status"]

    async with attached() as quiet, attached("b") as busy:
        quiet_id = quiet.run_id
        assert await slow() == ("pausing", "running")
    assert statuses(api, busy.run_id) == ["succeeded"]


def test_a_run_that_has_ended_gives_way_to_a_new_one(attached, api, pay):
    with attached() as job:
        first = job.run_id
        api.post(f"/sessions/{first}/end")
        pay()
    assert (statuses(api, first), statuses(api, job.run_id)) == ([], ["succeeded"])


def test_lost_answers_and_an_outage_neither_repeat_an_effect_nor_let_one_by(
    attached, api, network, outside, pay, threads
):
    with attached() as job:
        network.lose_answer(ASKING)
        network.lose_answer("/effects/.*/end$")
        pay("A-1")
        wait_for("the report to be sent again", lambda: network.count("/effects/.*/end$") == 2)

        network.go_down()
        paying = threads.submit(pay, "A-2")
        wait_for("attempts to connect", lambda: network.refused >= 2)
        assert outside.count("pay") == 1
        network.is_down = False
        paying.result()
    assert (outside.count("pay"), statuses(api, job.run_id)) == (2, ["succeeded"] * 2)


def test_an_admission_that_comes_too_late_is_not_used(attached, api, network, outside, pay, threads, monkeypatch):
    with attached() as job:
        with monkeypatch.context() as patch:
            patch.setattr(attached_run, "_ADMISSION_SECONDS", 0.2)
            deliver = network.delay_answer(ASKING)
            paying = threads.submit(pay)
            wait_for("an admission", lambda: effects_of(api, job.run_id))
            hold_id = api.pause(job.run_id)
            api.until(job.run_id, "paused")
            deliver()
            held_in(api, job.run_id)
        assert (outside.count("pay"), api.run(job.run_id)["doubts"]) == (0, [])
        api.resume(hold_id)
        paying.result()
    assert outside.count("pay") == 1


def test_the_block_is_not_entered_without_a_run(attached, network, agent_name, monkeypatch):
    monkeypatch.setattr(client_api, "backoff", lambda *_: 0.001)
    assert code_of(attach(agent_name, url=network.url, token="wrong").__enter__) == "unauthenticated"
    network.go_down()
    assert code_of(attached().__enter__) == "unreachable"


def test_leaving_waits_for_admitted_effects_and_refuses_held_ones(attached, api, outside, pay, threads):
    answer = outside.stall("pay")
    with attached() as job:
        inside = contextvars.copy_context()
        threads.submit(pay, "A-1")
        outside.reached("pay")
        api.pause(job.run_id)
        held = threads.submit(pay, "A-2")
        held_in(api, job.run_id)
        held.add_done_callback(lambda _: answer())
    assert code_of(held.result) == code_of(lambda: inside.run(pay)) == "detached"
    assert (outside.count("pay"), api.run(job.run_id)["status"]) == (1, "completed")
    assert "succeeded" in statuses(api, job.run_id)
    assert effect(lambda: "no gate", name="later")() == "no gate"


def test_leaving_during_an_outage_refuses_the_effects_that_wait(attached, network, outside, pay, threads):
    with attached():
        network.go_down()
        paying = threads.submit(pay)
        wait_for("an attempt to connect", lambda: network.refused)
        paying.add_done_callback(lambda _: setattr(network, "is_down", False))
    assert (code_of(paying.result), outside.count("pay")) == ("detached", 0)


async def test_blocks_keep_their_own_effects_and_share_those_of_other_threads(
    attached, api, outside, pay, async_pay, threads
):
    both_open = asyncio.Event()
    jobs = {}

    async def job(name):
        async with attached(name) as jobs[name]:
            await both_open.wait()
            await async_pay(name)

    async with attached() as outer:
        tasks = [asyncio.create_task(job(name)) for name in ("b", "c")]
        await async_wait_for("both blocks", lambda: len(jobs) == 2)
        both_open.set()
        await asyncio.gather(*tasks)
        threads.submit(pay, "outer").result()
        for name, one in {**jobs, "outer": outer}.items():
            assert [found["details"]["order"] for found in effects_of(api, one.run_id)] == [name]

        async with attached("d") as inner:
            for paused, other in [(outer, inner), (inner, outer)]:
                before, hold_id = outside.count("pay"), api.pause(paused.run_id)
                paying = contextvars.Context().run(threads.submit, pay, "shared")
                held_in(api, paused.run_id)
                api.until(other.run_id, lambda run: not run["inFlight"])
                assert outside.count("pay") == before
                api.resume(hold_id)
                paying.result()


async def test_a_plain_with_does_not_wait_for_an_effect_that_needs_its_loop(attached, api, outside, async_pay):
    answer = outside.stall("pay")
    with attached() as job:
        paying = asyncio.create_task(async_pay())
        await outside.async_reached("pay")
    answer()
    await paying
    await api.async_until(job.run_id, "completed")
    assert statuses(api, job.run_id) == ["succeeded"]
    # An effect that is in no block waits for the end of that run, and then passes no gate.
    assert await async_pay() == "pay done"


def test_leaving_does_not_wait_for_an_effect_whose_loop_has_stopped(attached, api, outside, async_pay, threads):
    def leave_early():
        with attached() as job:
            paying = loop.create_task(async_pay())
            loop.run_until_complete(outside.async_reached("pay"))
        return job, paying

    answer = outside.stall("pay")
    with closing(asyncio.new_event_loop()) as loop:
        try:
            job, paying = threads.submit(leave_early).result(20)
        finally:
            answer()
            loop.run_until_complete(asyncio.gather(*asyncio.all_tasks(loop)))
    api.until(job.run_id, "completed")
    assert (paying.result(), statuses(api, job.run_id)) == ("pay done", ["succeeded"])


def test_calls_pass_no_gate_and_report_their_usage(attached, api, pay):
    @call(model="small", usage=lambda reply: Usage(input_tokens=5, output_tokens=2))
    def ask():
        return "reply"

    with attached() as job:
        assert effect(lambda: pay(), name="outer")() == "pay done"
        api.pause(job.run_id)
        assert (ask(), call(len)("abc")) == ("reply", 3)
        assert code_of(call(lambda: pay(), name="hides")) == "nested_operation"
    usage = api.run(job.run_id)["usage"]
    assert (usage["inputTokens"], usage["outputTokens"], len(effects_of(api, job.run_id))) == (5, 2, 1)


JOB = """
import os, signal, sys, httpx
from pausepoint import PausepointError, attach, effect

signal.signal(signal.SIGINT, signal.default_int_handler)

@effect
def pay():
    httpx.post(sys.argv[2] + "/hit/pay")

with attach(sys.argv[1]) as job:
    if os.fork() == 0:
        try:
            pay()
        except PausepointError as error:
            print(error.code)
        os._exit(0)
    os.wait()
    print(job.run_id)
    input()
    pay()
"""


def test_a_fork_is_refused_and_ctrl_c_ends_the_wait_at_the_gate(server, api, outside, agent_name):
    command = [sys.executable, "-c", JOB, agent_name, outside.url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=server.env, text=True, bufsize=1, **pipes) as job:
        try:
            assert job.stdout.readline() == "detached\n"
            run_id = job.stdout.readline().strip()
            api.pause(run_id)
            job.stdin.write("\n")
            held_in(api, run_id)
            job.send_signal(signal.SIGINT)
            assert job.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
        finally:
            job.kill()
    assert (outside.count("pay"), api.run(run_id)["status"]) == (0, "completed")
