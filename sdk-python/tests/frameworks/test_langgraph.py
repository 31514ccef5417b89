import pytest

from support.refund_story import faithful

pytest.importorskip("langgraph")

from support.langgraph_loops import langgraph_loop


@pytest.mark.parametrize(
    ("how", "has_async_tool"), [("invoke", False), ("ainvoke", False), ("stream", False), ("astream", True)]
)
async def test_a_graph_with_parallel_tool_calls(story, how, has_async_tool):
    chunks = await faithful(story, lambda kit: langgraph_loop(kit, how=how, has_async_tool=has_async_tool))
    assert bool(chunks) == ("stream" in how)
