"""Runs the examples of the client's page and of `attach` as they are written, against a real worker."""

import asyncio
from decimal import Decimal

import pytest

from pausepoint import AsyncClient, PausepointError, Retry, Worker, agent
from support.docs import examples_of

# Some ways of reading lines break at these two characters.
WORDS = ["Tides\u2028rise", "and\x85fall"]


@pytest.fixture
async def writer(server, agent_name, monkeypatch):
    monkeypatch.setenv("PAUSEPOINT_URL", server.url)
    monkeypatch.setenv("PAUSEPOINT_TOKEN", server.token)

    @agent(agent_name, retry=Retry(attempts=1))
    async def writer(topic, ctx):
        if topic is None:
            raise ValueError("No topic")
        for word in WORDS:
            ctx.emit(word)
        return Decimal("1.10")

    async with Worker([writer]):
        yield writer


async def test_the_clients_examples(writer):
    printed = []
    for example in examples_of("python-client.md"):
        await asyncio.to_thread(exec, example.replace('"writer"', repr(writer.name)), {"print": printed.append})
    assert printed == [*WORDS, Decimal("1.10"), "chunk", "chunk", "end", Decimal("1.10"), "Moving the database"]


async def test_the_result_of_a_failed_run_raises(writer):
    async with AsyncClient() as client:
        run = await client.start(writer)
        with pytest.raises(PausepointError, match="No topic") as raised:
            await client.result(run.id)
    assert raised.value.code == "run_failed"


def test_the_example_of_attach(server, api, agent_name, monkeypatch, tmp_path):
    token = api.post("/tokens", {"name": agent_name, "role": "worker", "agents": ["nightly-report"]})["token"]
    monkeypatch.setenv("PAUSEPOINT_URL", server.url)
    monkeypatch.setenv("PAUSEPOINT_TOKEN", token)
    monkeypatch.chdir(tmp_path)
    [example] = examples_of("attached-agents.md")
    exec(example, {})
    assert (tmp_path / "report.txt").read_text() == "Monday\nTuesday\n"
    [run] = api.get("/runs", agent="nightly-report")["items"]
    assert (run["status"], run["usage"]["effects"]) == ("completed", 2)
