"""Python's own side of agents and their operations, on a real server."""

import asyncio
import sqlite3
import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from pydantic import BaseModel, field_validator

from pausepoint import Budget, PausepointError, Retry, Worker, agent, call, current_effect, effect
from support import async_wait_for


@dataclass(frozen=True)
class Order:
    id: str
    price: Decimal
    due: datetime


class Receipt(BaseModel):
    order: Order
    signature: bytes


class OutOfStock(Exception):
    def __init__(self, item, *, left):
        super().__init__(f"No {item}")
        self.left = left


ORDER = Order("A-1", Decimal("1.50"), datetime(2027, 1, 31, 9, 0, 0, 123456))
ONCE = Retry(attempts=1)


async def test_values_and_exceptions_are_the_same_in_a_replay(api, work, agent_name):
    seen, performed = [], []

    @effect
    async def buy(order):
        performed.append(order)
        return Receipt(order=order, signature=b"\0\xff")

    @call
    def restock():
        performed.append("restock")
        raise OutOfStock("tea", left=0)

    @agent(agent_name)
    async def buyer(order: Order, ctx):
        receipt = await buy(order)
        try:
            restock()
        except OutOfStock as error:
            seen.append((order, receipt, str(error), error.left))
        await ctx.receive()

    first = await work(buyer)
    run_id = api.start(agent_name, {"id": "A-1", "price": "1.50", "due": "2027-01-31T09:00:00.123456"})
    await api.async_until(run_id, lambda _: seen)
    await first.stop()
    await work(buyer)
    api.post(f"/runs/{run_id}/messages", {"body": "go"})
    await api.async_until(run_id, "completed")
    assert seen == [(ORDER, Receipt(order=ORDER, signature=b"\0\xff"), "No tea", 0)] * 2
    assert performed == [ORDER, "restock"]


class Price(BaseModel):
    cents: int

    @field_validator("cents")
    @classmethod
    def from_euros(cls, euros):
        return euros * 100


async def test_a_callers_input_is_validated_whatever_class_it_names_and_an_agents_is_not(api, work, agent_name):
    seen = []

    @agent(f"{agent_name}-child")
    async def child(price: Price):
        return price.cents

    @agent(agent_name)
    async def parent(price: Price, ctx):
        seen.append(price.cents)
        if (await ctx.receive()).body == "again":
            return ctx.continue_with(price)
        return await ctx.join(await ctx.spawn(child, price))

    run_id = api.start(agent_name, {"$class": f"python:{__name__}:Price", "cents": "5"})
    for count, message in [(1, None), (2, "again"), (4, "end")]:
        worker = await work(parent, child)
        await async_wait_for("the agent", lambda count=count: len(seen) >= count)
        if message:
            api.post(f"/runs/{run_id}/messages", {"body": message})
            await api.async_until(run_id, "completed" if message == "end" else lambda _: len(seen) == 3)
        await worker.stop()
    assert (seen, api.run(run_id)["result"]) == ([500] * 4, 500)


async def test_an_input_that_does_not_fit_fails_the_run_at_once(api, work, agent_name):
    @agent(agent_name)
    async def buyer(order: Order): ...

    await work(buyer)
    run = await api.async_until(api.start(agent_name, {"id": "A-1", "price": "secret"}), "failed")
    assert "input" in run["error"]["message"]
    assert "secret" not in str(run["error"])


async def test_a_plain_operation_runs_in_its_callers_thread(api, work, agent_name):
    @effect(identity=lambda _, row: row)
    def insert(database, row):
        database.execute("insert into rows values (?)", [row])
        return threading.current_thread().name

    @agent(agent_name, retry=ONCE)
    def writer():
        database = sqlite3.connect(":memory:")
        database.execute("create table rows (row)")
        is_same = insert(database, 7) == threading.current_thread().name
        return [is_same, database.execute("select row from rows").fetchone()[0]]

    await work(writer)
    assert (await api.async_until(api.start(agent_name), "completed"))["result"] == [True, 7]


async def test_operations_inside_operations(api, work, agent_name):
    keys = []

    @effect
    async def inner():
        keys.append(current_effect().idempotency_key)

    @effect
    async def outer():
        keys.append(current_effect().idempotency_key)
        await inner()

    @call
    async def reads():
        await inner()

    @agent(agent_name, retry=ONCE)
    async def nests(_, ctx):
        await outer()
        codes = []
        for nested in (reads, call(ctx.sleep)):
            try:
                await (nested() if nested is reads else nested(0))
            except PausepointError as error:
                codes.append(error.code)
        return codes

    await work(nests)
    assert (await api.async_until(api.start(agent_name), "completed"))["result"] == ["nested_operation"] * 2
    assert keys == [keys[0]] * 2


async def test_a_cancelled_effect_is_seen_to_its_end_before_the_run_completes(api, work, agent_name):
    began, may_end, ended = asyncio.Event(), asyncio.Event(), []

    @effect
    async def pay():
        began.set()
        await may_end.wait()
        ended.append("paid")

    @agent(agent_name)
    async def impatient():
        paying = asyncio.create_task(pay())
        await began.wait()
        paying.cancel()
        await asyncio.wait([paying])
        asyncio.get_running_loop().call_later(0.1, may_end.set)

    await work(impatient)
    await api.async_until(api.start(agent_name), "completed")
    assert ended == ["paid"]


async def test_cancelling_run_drains_the_worker(api, server, agent_name):
    began, may_end, ended = asyncio.Event(), asyncio.Event(), []

    @effect
    async def pay():
        began.set()
        await may_end.wait()
        ended.append("paid")

    @agent(agent_name)
    async def payer():
        await pay()

    def is_draining():
        return any(each["id"] == worker.id and not each["accepting"] for each in api.get("/workers")["items"])

    worker = Worker([payer], url=server.url, token=server.token)
    running = asyncio.create_task(worker.run())
    run_id = api.start(agent_name)
    await began.wait()
    running.cancel()
    await async_wait_for("the worker to drain", is_draining)
    may_end.set()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert ended == ["paid"]
    assert api.run(run_id)["status"] == "queued"


async def test_a_refused_token_is_explained(server):
    with pytest.raises(PausepointError, match="refused the token"):
        await Worker([agent("any")(lambda: None)], url=server.url, token="wrong").start()


async def test_outside_a_run_a_wrapper_only_calls():
    async def double(number):
        return 2 * number

    assert [await call(double)(1), await effect(double)(2), effect("named")(len)("abc")] == [2, 4, 3]


def generates():
    yield


@pytest.mark.parametrize(
    ("define", "message"),
    [
        (lambda: agent("no spaces")(print), "An agent's name"),
        (lambda: agent("a")(lambda a, b, c: None), r"must take \(input, ctx\)"),
        (lambda: agent("a", version=3, migrate={2: dict}), "unbroken chain"),
        (lambda: agent("a", version=2, replays=[1]), "replays"),
        (lambda: agent("a", secrets="card"), "list of field names"),
        (lambda: agent("a", budget=Budget(drain=timedelta(days=2))), "budget.drain"),
        (lambda: agent("a", drill_input=object()), "drill_input"),
        (lambda: Retry(attempts=0), "attempts"),
        (lambda: call(generates), "not yield"),
        (lambda: effect(print, reconcile=asyncio.sleep), "must be one too"),
        (lambda: Worker([print], token="t"), "@agent"),
        (lambda: Worker([agent("a")(lambda: None)] * 2, token="t"), "Two agents"),
        (lambda: Worker([agent("a")(lambda: None)], token=""), "No token"),
        (lambda: Worker([agent("a")(lambda: None)], token="t", url="localhost:3000"), "http or https"),
    ],
)
def test_a_mistake_is_refused_where_it_is_made(define, message):
    with pytest.raises((TypeError, ValueError, PausepointError), match=message):
        define()
