import pytest

from support.client_loops import anthropic_loop, openai_loop
from support.refund_story import faithful


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("is_async", [False, True], ids=["plain", "async"])
@pytest.mark.parametrize("loop", [openai_loop, anthropic_loop])
async def test_a_tool_loop(story, loop, is_async, stream):
    chunks = await faithful(story, lambda kit: loop(kit, is_async=is_async, stream=stream))
    assert bool(chunks) == stream
