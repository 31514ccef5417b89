import pytest

from support.refund_story import faithful

pytest.importorskip("agents")

from support.openai_agents_loops import openai_agents_loop


@pytest.mark.parametrize(
    ("how", "tool"),
    [
        ("run", "plain"),
        ("run_sync", "async"),
        ("run_streamed", "async"),
        ("run_streamed", "plain"),
    ],
)
async def test_an_agent_with_parallel_tool_calls(story, how, tool):
    chunks = await faithful(story, lambda kit: openai_agents_loop(kit, how=how, tool=tool))
    assert bool(chunks) == (how == "run_streamed")


async def test_a_handoff_to_an_agent_whose_tool_takes_the_context(story):
    story.first_calls = [{"tool": "transfer_to_refunds", "input": {}}]
    await faithful(story, lambda kit: openai_agents_loop(kit, how="run", tool="context", hands_off=True))
