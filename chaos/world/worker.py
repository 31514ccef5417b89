"""The Python worker. Its agents do what those in worker.ts do, and each call of their function is one step."""

import asyncio
import hashlib
import itertools
import json
import os
import random
import signal
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field

import httpx

from pausepoint import (
    Agent,
    Budget,
    Context,
    Happened,
    Retry,
    SyncContext,
    Usage,
    Worker,
    agent,
    call,
    current_effect,
    effect,
    not_performed,
)

# The checker finds an effect in the event log by its key, which the SDK does not show to an agent.
from pausepoint._execution.scope import current_scope

NAME = os.environ["NAME"]
WORKLOAD = json.loads(os.environ["WORKLOAD"])
USED = Usage(
    input_tokens=WORKLOAD["used"]["inputTokens"],
    output_tokens=WORKLOAD["used"]["outputTokens"],
    cost_usd=WORKLOAD["used"]["costUsd"],
)
MOST_TRIES = 50
# The clock behind Node's `process.hrtime`.
CLOCK = time.CLOCK_MONOTONIC_RAW if sys.platform == "darwin" else time.CLOCK_MONOTONIC

Fields = dict[str, object]

# With no idle connection to go stale and no time-out, only the ledger's hang-ups make an effect ambiguous.
LEDGER = {
    "base_url": os.environ["LEDGER_URL"],
    "timeout": None,
    "trust_env": False,
    "limits": httpx.Limits(max_keepalive_connections=0),
}
async_ledger, sync_ledger = httpx.AsyncClient(**LEDGER), httpx.Client(**LEDGER)
step_calls = itertools.count()


@dataclass
class Payment:
    step: int
    kind: str
    onError: str


@dataclass
class State:
    """The run's input, and what its steps have added to it."""

    steps: int
    receivesAt: list[int]
    spawnsAt: list[int]
    payments: list[Payment]
    padding: int
    child: Fields | None = None
    childAgent: str | None = None
    ponders: bool = False
    turns: list[Fields] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)


def moment(name: str) -> Fields:
    return {f"{name}On": int(time.time() * 1000), f"{name}At": time.clock_gettime(CLOCK) * 1000}


def begin(asked: Fields) -> Fields:
    """The first thing that an effect's function does. Gives the request for the ledger."""
    began, operation = moment("began"), current_scope().inside
    names = {"key": operation.key, "label": operation.name, "idempotencyKey": current_effect().idempotency_key}
    return {**asked, **began, **names}


def receipt_in(answer: httpx.Response) -> int:
    if answer.status_code != 200:
        raise not_performed(RuntimeError("The ledger refused it"))
    return answer.json()


def verdict_in(answer: httpx.Response) -> Happened | bool:
    verdict = answer.json()
    return verdict["happened"] and Happened(verdict["result"])


def effects_of(perform: Callable, look_up: Callable) -> dict[tuple[str, bool], Callable]:
    """By kind, and by whether it is a payment. The names are those that `kindOf` reads."""

    def wrap(kind: str, is_payment: bool) -> Callable:
        payment = WORKLOAD["payment"] if kind == "plain" else f"{kind} {WORKLOAD['payment']}"
        return effect(
            perform,
            name=payment if is_payment else kind,
            idempotent=kind == "idempotent",
            reconcile=look_up if kind == "reconcilable" else None,
            identity=lambda asked: {"order": asked["order"]} if is_payment else {"step": asked["step"]},
            usage=lambda _: USED,
        )

    return {key: wrap(*key) for key in itertools.product(WORKLOAD["effectKinds"], (False, True))}


class Step:
    """What one call of an agent's function is to do, whether it awaits or blocks."""

    def __init__(self, agent_name: str, state: State, ctx: Context | SyncContext) -> None:
        self.state, self.ctx, self.number = state, ctx, len(state.turns)
        shape = WORKLOAD["shapes"][self.number % len(WORKLOAD["shapes"])]
        self.thinks, self.rests, self.kinds = shape.get("thinks"), shape.get("rests"), shape["effects"]
        self.receives, self.spawns = self.number in state.receivesAt, self.number in state.spawnsAt
        self.payments = [each for each in state.payments if each.step == self.number or self._is_owed(each)]
        self.plan = "none"
        self._names = {"runId": ctx.run_id, "agent": agent_name, "stepCall": f"{NAME}/{next(step_calls)}"}

    def ask(self, payment: Payment | None = None) -> Fields:
        order = {"order": f"the order of run {self.ctx.run_id}, step {payment.step}"} if payment else {}
        return {**self._names, "step": self.number, "plan": self.plan, **order, **moment("asked")}

    def tries_again(self, payment: Payment, tries: int, error: Exception) -> bool:
        """As a careless author would write it: every error is taken to mean that nothing was paid."""
        if tries == MOST_TRIES:
            raise error
        return payment.onError == "repeat" or payment.step < self.number

    def end(self, receipts: list[int], paid: list[int | None], *others: Fields) -> object:
        by_step = {str(payment.step): receipt for payment, receipt in zip(self.payments, paid, strict=True)}
        turn = {"plan": self.plan, "receipts": receipts, "paid": by_step}
        for other in others:
            turn |= other
        pages = [*self.state.pages, self.plan * self.state.padding]
        return self.ctx.continue_with(asdict(self.state) | {"turns": [*self.state.turns, turn], "pages": pages})

    def _is_owed(self, payment: Payment) -> bool:
        last_paid = self.state.turns[-1]["paid"] if self.state.turns else {}
        return payment.onError == "repeat-later" and last_paid.get(str(payment.step), 0) is None


def result_of(state: State) -> Fields:
    return {"turns": state.turns, "digest": hashlib.sha256(",".join(state.pages).encode()).hexdigest()}


def thinking_seconds(ponders: bool) -> float:
    return random.uniform(0.02, 0.3) * (10 if ponders else 1)


@call(name="think", usage=lambda _: USED)
async def think_async(branch: str, ponders: bool) -> str:
    """It gives another answer each time, so a call that is done again shows."""
    await asyncio.sleep(thinking_seconds(ponders))
    return str(uuid.uuid4())


async def perform_async(asked: Fields) -> int:
    request = begin(asked)
    await asyncio.sleep(random.uniform(0, 0.12))
    return receipt_in(await async_ledger.post("/perform", json=request))


async def look_up_async(idempotency_key: str, _: Fields) -> Happened | bool:
    return verdict_in(await async_ledger.post("/look-up", json={"idempotencyKey": idempotency_key}))


async_effects = effects_of(perform_async, look_up_async)


def async_agent(name: str) -> Agent:
    async def run(state: State, ctx: Context) -> object:
        if len(state.turns) == state.steps:
            return result_of(state)
        step = Step(name, state, ctx)
        if step.thinks:
            rivals = [asyncio.create_task(think_async(branch, state.ponders)) for branch in ("plan", "rival")]
            step.plan = await next(asyncio.as_completed(rivals))

        async def work() -> list[int]:
            if step.rests:
                await ctx.sleep(0.1)
            return await asyncio.gather(*(async_effects[kind, False](step.ask()) for kind in step.kinds))

        async def pay(payment: Payment) -> int | None:
            for tries in itertools.count(1):
                try:
                    return await async_effects[payment.kind, True](step.ask(payment))
                except Exception as error:
                    if not step.tries_again(payment, tries, error):
                        return None

        async def receive() -> Fields:
            return {"message": (await ctx.receive()).body} if step.receives else {}

        async def delegate() -> Fields:
            if not step.spawns:
                return {}
            child_id = await ctx.spawn(state.childAgent, state.child)
            return {"child": {"id": child_id, "digest": (await ctx.join(child_id))["digest"]}}

        return step.end(*await asyncio.gather(work(), asyncio.gather(*map(pay, step.payments)), receive(), delegate()))

    return define(name, run)


@call(name="think", usage=lambda _: USED)
def think_sync(ponders: bool) -> str:
    time.sleep(thinking_seconds(ponders))
    return str(uuid.uuid4())


def perform_sync(asked: Fields) -> int:
    request = begin(asked)
    time.sleep(random.uniform(0, 0.12))
    return receipt_in(sync_ledger.post("/perform", json=request))


def look_up_sync(idempotency_key: str, _: Fields) -> Happened | bool:
    return verdict_in(sync_ledger.post("/look-up", json={"idempotencyKey": idempotency_key}))


sync_effects = effects_of(perform_sync, look_up_sync)


def sync_agent(name: str) -> Agent:
    def run(state: State, ctx: SyncContext) -> object:
        if len(state.turns) == state.steps:
            return result_of(state)
        step = Step(name, state, ctx)
        if step.thinks:
            step.plan = think_sync(state.ponders)
        if step.rests:
            ctx.sleep(0.1)

        def pay(payment: Payment) -> int | None:
            for tries in itertools.count(1):
                try:
                    return sync_effects[payment.kind, True](step.ask(payment))
                except Exception as error:
                    if not step.tries_again(payment, tries, error):
                        return None

        with ThreadPoolExecutor(len(step.kinds) + len(step.payments) + 1) as threads:
            receipts = threads.map(lambda kind: sync_effects[kind, False](step.ask()), step.kinds)
            paid = threads.map(pay, step.payments)
            others: Fields = {"message": ctx.receive().body} if step.receives else {}
            if step.spawns:
                child_id = ctx.spawn(state.childAgent, state.child)
                others["child"] = {"id": child_id, "digest": ctx.join(child_id)["digest"]}
            return step.end(list(receipts), list(paid), others)

    return define(name, run)


def define(name: str, function: Callable) -> Agent:
    budget = Budget(**{phase.removesuffix("Ms"): ms / 1000 for phase, ms in WORKLOAD["budget"].items()})
    # A plan must outlive a failure, because the ledger has already been told of it.
    retry = Retry(attempts=100, backoff=0.02, max_backoff=0.2, ask_again=False)
    return agent(name, budget=budget, retry=retry)(function)


async def main() -> None:
    agents = [*map(async_agent, ["async-parent", "async-child", os.environ["SOLE_AGENT"]])]
    agents += map(sync_agent, ["sync-parent", "sync-child"])
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    # The first connection gives up after a few seconds, and whoever started this process then starts another.
    async with Worker(agents, name=NAME, concurrency=int(os.environ["CONCURRENCY"])):
        print("ready")
        await stopping.wait()


asyncio.run(main())
