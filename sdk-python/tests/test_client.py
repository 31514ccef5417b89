import asyncio
import dataclasses
import inspect
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from types import SimpleNamespace

import pytest

from pausepoint import AsyncClient, Client, PausepointError
from pausepoint._client import api as client_api
from pausepoint._client import commands
from pausepoint._errors import mark_of
from support import async_wait_for


class InThreads:
    """Gives a Client the shape of an AsyncClient, so that each test serves both."""

    def __init__(self, client):
        self._client = client

    def __getattr__(self, name):
        method = getattr(self._client, name)
        if name not in ("stream", "runs"):
            return lambda *args, **kwargs: asyncio.to_thread(method, *args, **kwargs)

        async def iterate(*args, **kwargs):
            items = method(*args, **kwargs)
            while item := await asyncio.to_thread(next, items, None):
                yield item

        return iterate


@pytest.fixture(params=["Client", "AsyncClient"])
async def client(request, server, network):
    if request.param == "Client":
        with Client(url=network.url, token=server.token) as blocking:
            yield InThreads(blocking)
    else:
        async with AsyncClient(url=network.url, token=server.token) as opened:
            yield opened


# The two clients differ only in how they send, read and sleep, so a test of what a command means needs just one.
one_client = pytest.mark.parametrize("client", ["Client"], indirect=True)


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(client_api, "backoff", lambda *_: 0.001)


async def code_of(command):
    with pytest.raises(PausepointError) as raised:
        await command
    return raised.value.code


def test_both_clients_have_the_same_methods():
    def methods(kind):
        return {name: inspect.signature(getattr(kind, name)) for name in dir(kind) if name[0] != "_"}

    blocking, awaited = methods(Client), methods(AsyncClient)
    del blocking["close"], awaited["aclose"]
    assert blocking == awaited


@one_client
async def test_a_run_is_started_read_listed_and_killed(client, api, agent_name, monkeypatch):
    monkeypatch.setattr(commands, "_PAGE_SIZE", 1)
    given = {"due": datetime(2027, 1, 31, tzinfo=timezone.utc), "sum": Decimal("1.10"), "raw": b"\x00\xff"}
    first = await client.start(SimpleNamespace(name=agent_name), given, labels={"team": "a=b", "n": "1"})
    second = await client.start(agent_name, labels={"n": "1"})
    assert (await client.get(first.id)).input == given
    assert api.run(first.id)["input"]["due"]["$pausepoint"] == "Date"
    unreadable = {"$class": "python:UUID"}
    assert (await client.get(api.start(f"{agent_name}b", unreadable))).input == unreadable
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.status = "paused"

    assert [run.id async for run in client.runs(agent=agent_name)] == [second.id, first.id]
    assert [run.id async for run in client.runs(agent=agent_name, labels=first.labels)] == [first.id]

    message_id = await client.send(first.id, {"hello": 1})
    [message] = api.get(f"/runs/{first.id}/messages")["items"]
    assert (message["id"], message["body"]) == (message_id, {"hello": 1})

    with pytest.raises(TimeoutError, match="still queued") as raised:
        await client.result(first.id, timeout=timedelta(0))
    assert raised.value.code == "timeout"
    assert (await client.kill(first.id, reason="Wrong order")).status == "killed"
    assert await code_of(client.result(first.id)) == "run_killed"
    assert [run.id async for run in client.runs(agent=agent_name, status=["killed", "failed"])] == [first.id]


@one_client
async def test_a_hold_is_placed_and_released(client, api, agent_name):
    first, second = api.start(agent_name), api.start(agent_name)
    hold = await client.pause(agent=agent_name, reason="The bank is down")
    assert (hold.state, hold.runs, hold.reason) == ("paused", 2, "The bank is down")
    assert (await client.get(first)).is_paused
    assert await code_of(client.start(agent_name, if_held="refuse")) == "held"

    # An empty list must not be taken for no list, which would release everything.
    assert await code_of(client.resume(hold.id, run_ids=[])) == "invalid_input"
    assert (await client.resume(hold.id, run_ids=[first])).state == "released"
    assert (api.run(first)["status"] == "paused", api.run(second)["status"] == "paused") == (False, True)
    await client.resume(hold.id)
    assert api.run(second)["status"] != "paused"

    narrow = await client.pause(agent=agent_name, labels={"a": "b"}, effect="pay")
    assert narrow.raw["scope"] == {"agent": agent_name, "labels": {"a": "b"}, "effect": "pay"}
    assert (await client.request("post", f"/holds/{narrow.id}/release", {}))["releasedAt"]


@one_client
async def test_a_stop_in_doubt_is_not_called_paused(client, api, agent_name):
    run_id = api.post("/sessions", {"agent": agent_name, "key": "k"})["id"]
    effect_id = api.post(f"/sessions/{run_id}/effects", {"key": "k", "name": "pay"})["effectId"]
    hold = await client.pause(run_ids=[run_id])
    assert (hold.state, hold.pausing, hold.attached) == ("pausing", 1, 1)

    api.post(f"/sessions/{run_id}/effects/{effect_id}/end", {"outcome": "unknown"})
    assert (await client.hold(hold.id)).state == "in_doubt"
    [run] = [run async for run in client.runs(hold_id=hold.id, in_doubt=True)]
    assert (run.status, run.is_paused, run.is_attached) == ("paused", False, True)
    assert [(doubt.kind, doubt.run_id) for doubt in run.doubts] == [("unknown_effect", run_id)]


@one_client
async def test_a_command_whose_answer_is_lost_is_carried_out_once(client, api, network, agent_name, hasty):
    network.lose_answer("POST .*/runs$")
    run = await client.start(agent_name)
    assert network.count("POST .*/runs$") == 2
    assert [one["id"] for one in api.get("/runs", agent=agent_name)["items"]] == [run.id]

    keyed = await client.start(agent_name, idempotency_key=agent_name)
    assert (await client.start(agent_name, idempotency_key=agent_name)).id == keyed.id


async def test_retries_end_and_a_refusal_has_none(client, network, agent_name, hasty):
    assert await code_of(client.request("GET", "/nowhere")) == "not_found"
    assert network.count("nowhere") == 1

    network.go_down()
    with pytest.raises(PausepointError, match="Cannot reach") as raised:
        await client.start(agent_name)
    assert (raised.value.code, mark_of(raised.value), network.refused) == ("unreachable", "maybe_performed", 8)


async def test_a_stream_and_a_result_outlast_an_outage(client, api, network, agent_name):
    run_id = api.start(agent_name)
    result = asyncio.create_task(code_of(client.result(run_id)))
    hold_id = api.pause(run_id)
    items = client.stream(run_id)
    seen = [await anext(items)]
    await async_wait_for("a second poll", lambda: network.count(f"{run_id}$") > 1)

    network.go_down()
    reading = asyncio.create_task(anext(items))
    await async_wait_for("attempts to connect", lambda: network.refused >= 3)
    api.resume(hold_id)
    api.post(f"/runs/{run_id}/kill", {"reason": "Enough"})
    network.is_down = False

    seen += [await reading] + [item async for item in items]
    assert [(item.offset, item.type) for item in seen] == [(0, "paused"), (1, "resumed"), (2, "end")]
    assert seen[-1].status == "killed"
    assert await result == "run_killed"
    assert [item.type async for item in client.stream(run_id, offset=2)] == ["end"]
    assert [item async for item in client.stream(run_id, offset=3)] == []


@pytest.mark.parametrize(
    ("misuse", "error"),
    [
        (lambda client: client.pause(), ValueError),
        (lambda client: client.pause(run_ids="one"), TypeError),
        (lambda client: client.start(len), TypeError),
        (lambda client: next(client.runs(agent="")), ValueError),
        (lambda client: next(client.runs(status=[])), ValueError),
        (lambda client: next(client.runs(hold_id="")), ValueError),
        (lambda client: client.start("a", if_held="wait"), ValueError),
        (lambda client: client.start("a", idempotency_key="a b"), ValueError),
        (lambda client: client.get(".."), ValueError),
        (lambda client: client.get(None), TypeError),
        (lambda client: client.stream("a", offset=-1), ValueError),
        (lambda client: client.result("a", timeout=-1), ValueError),
        (lambda client: client.request("GET", "http://127.0.0.1:1/"), ValueError),
    ],
)
def test_misuse_sends_nothing(misuse, error, server, network):
    with Client(url=network.url, token=server.token) as client, pytest.raises(error):
        misuse(client)
    assert network.count("") == 0


def test_a_bad_url_is_not_quoted_because_it_may_hold_a_password():
    with pytest.raises(ValueError, match="http or https") as raised:
        Client(url="postgres://me:hunter2@db.test", token="t")
    assert "hunter2" not in str(raised.value)
