"""Runs the examples of docs/python-frameworks.md as they are written."""

import pytest

from pausepoint import Agent
from support.docs import examples_of

WRITER, ANSWERER, LANGGRAPH, OPENAI_AGENTS, IDENTITY = examples_of("python-frameworks.md")


@pytest.fixture
def run_example(api, work, agent_name, story, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", story.url)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", story.url.removesuffix("/v1"))
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "none")

    async def run_example(example):
        names = {}
        exec(example.replace('@agent("', f'@agent("{agent_name}-'), names)
        [defined] = [value for value in names.values() if isinstance(value, Agent)]
        await work(defined)
        return await api.async_until(api.start(defined.name, "Refund A-1 and A-2."), "completed")

    return run_example


async def test_the_clients(api, run_example):
    written, answered = await run_example(WRITER), await run_example(ANSWERER)
    assert "".join(api.chunks(written["id"])) == answered["result"] == "I will refund both."
    assert written["usage"]["calls"] == answered["usage"]["calls"] == 1


@pytest.mark.parametrize("package", ["langgraph", "agents"])
async def test_a_framework(run_example, package):
    pytest.importorskip(package)
    run = await run_example(LANGGRAPH if package == "langgraph" else OPENAI_AGENTS)
    assert run["result"].startswith("Refunded A-1 note-")
    assert (run["usage"]["calls"], run["usage"]["effects"], run["warnings"]) == (2, 2, [])


def test_identity():
    exec(IDENTITY, {})
