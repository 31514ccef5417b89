"""What check_resume cannot show: a stop in the middle of a reply, and a resume in another process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from streaming_worker import streaming_loop

from support import async_wait_for
from support.client_loops import anthropic_loop, openai_loop
from support.refund_story import Kit, agent_of
from support.skips import only_in_oldest, only_in_recent


@pytest.mark.parametrize(
    "loop",
    [
        pytest.param(lambda kit: openai_loop(kit, is_async=False, stream=True), marks=only_in_recent),
        lambda kit: anthropic_loop(kit, is_async=True, stream=True),
        streaming_loop,
    ],
    ids=["openai", "anthropic", "framework"],
)
async def test_a_pause_just_before_a_reply_ends_hangs_up_and_refunds_nothing(api, work, agent_name, story, loop):
    story.stall_at = 1
    heard = []
    await work(agent_of(agent_name, loop(Kit.pausable(story.url, story.refund)), on_chunk=heard.append))
    run_id = api.start(agent_name)
    await async_wait_for("the reply's text", lambda: story.has_stalled and "".join(heard) == "I will refund both.")
    hold_id = api.pause(run_id)
    paused = await api.async_until(run_id, "paused")
    await async_wait_for("the hang-up", lambda: story.has_hung_up)
    assert (story.refunds, len(story.requests), paused["pause"]["abortedCalls"]) == ([], 1, 1)

    api.resume(hold_id)
    run = await api.async_until(run_id, "completed")
    assert run["result"] == "; ".join(sorted(story.refunds))
    assert (len(story.refunds), len(story.requests), run["warnings"]) == (2, 3, [])
    assert "".join(api.chunks(run_id)) == f"I will refund both.{run['result']}"
    replies = [each for each in api.operations(run_id) if each["isModelCall"] and each["status"] == "succeeded"]
    assert [each["reply"]["text"] for each in replies] == ["I will refund both.", run["result"]]
    assert all(each["model"] == "stand-in" and each["usage"]["outputTokens"] > 1 for each in replies)


@only_in_oldest
async def test_another_process_goes_on(api, server, work, agent_name, story, outside):
    here = Path(__file__).parent
    env = {**server.env, "PYTHONPATH": os.pathsep.join([server.env["PYTHONPATH"], str(here.parent)])}
    command = [sys.executable, here / "streaming_worker.py", agent_name, story.url, outside.url]
    story.stall_at = 2
    with subprocess.Popen(command, env=env) as process:
        try:
            run_id = api.start(agent_name)
            await async_wait_for("the last reply", lambda: story.has_stalled)
        finally:
            process.terminate()

    await work(agent_of(agent_name, streaming_loop(Kit.pausable(story.url, story.refund))))
    run = await api.async_until(run_id, "completed")
    assert run["result"] == "; ".join(sorted(outside.names()))
    assert (len(outside.names()), story.refunds, len(story.requests), run["warnings"]) == (2, [], 3, [])
    assert "".join(api.chunks(run_id)) == f"I will refund both.{run['result']}"
