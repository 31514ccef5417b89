"""Signals to a worker's process, and the processes that its runs start."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import wait_for

PROGRAM = """
import asyncio, multiprocessing, sys, time
from concurrent.futures import ProcessPoolExecutor
from urllib.request import urlopen

from pausepoint import PausepointError, Worker, agent, call, current_effect, effect

name, outside = sys.argv[1:]
fork = multiprocessing.get_context("fork")

def hit(what):
    urlopen(f"{outside}/hit/{what}?key={current_effect().idempotency_key}").close()

pay = effect(hit, name="pay")

def try_to_pay(what):
    call(time.time)()
    try:
        pay(what)
    except PausepointError as error:
        hit(error.code)

def in_process(how, function, what):
    if how == "pool":
        with ProcessPoolExecutor(1, fork) as pool:
            return pool.submit(function, what).result()
    child = fork.Process(target=function, args=[what])
    child.start()
    child.join(10)
    child.kill()

@effect
def hand_over(how):
    hit("inside")
    in_process(how, try_to_pay, "inside")

def forks(how):
    in_process(how, try_to_pay, "ungated")
    hand_over(how)

def terminates():
    began = fork.Event()
    child = fork.Process(target=lambda: (began.set(), time.sleep(10)))
    child.start()
    began.wait()
    child.terminate()
    child.join()
    return child.exitcode

async def blocks_the_loop():
    pay("first")
    pay("second")

def plain():
    pay("first")

agents = [agent(f"{name}-{each.__name__}")(each) for each in (forks, terminates, blocks_the_loop, plain)]
asyncio.run(Worker(agents, name=name).run())
"""


@pytest.fixture
def process(server, agent_name, outside):
    source = str(Path(__file__).parent.parent / "src")
    env = {**os.environ, "PYTHONPATH": source, "PAUSEPOINT_URL": server.url, "PAUSEPOINT_TOKEN": server.token}
    with subprocess.Popen([sys.executable, "-c", PROGRAM, agent_name, outside.url], env=env) as started:
        yield started
        started.kill()


def until_draining(api, name):
    def is_draining():
        return any(each["name"] == name and not each["accepting"] for each in api.get("/workers")["items"])

    wait_for("the worker to drain", is_draining, timeout=20)


def test_a_child_process_has_an_effect_only_inside_one_and_obeys_sigterm(api, process, agent_name, outside):
    for how in ("pool", "fork"):
        api.until(api.start(f"{agent_name}-forks", how), "completed")
    assert outside.names() == ["nested_operation", "inside", "inside"] * 2
    assert len(set(outside.keys("inside"))) == 2
    assert api.until(api.start(f"{agent_name}-terminates"), "completed")["result"] == -signal.SIGTERM
    assert process.poll() is None


def test_sigterm_drains_a_run_that_blocks_the_loop(api, process, agent_name, outside):
    answer = outside.stall("first")
    run_id = api.start(f"{agent_name}-blocks_the_loop")
    outside.reached("first")
    process.terminate()
    until_draining(api, agent_name)
    answer()
    assert process.wait(60) == 0
    assert (outside.names(), api.run(run_id)["status"]) == (["first"], "queued")


def test_a_second_signal_ends_the_process(api, process, agent_name, outside):
    outside.stall("first")
    api.start(f"{agent_name}-plain")
    outside.reached("first")
    process.send_signal(signal.SIGINT)
    until_draining(api, agent_name)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == -signal.SIGINT
