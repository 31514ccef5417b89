"""Never run, only checked by mypy. In strict mode it reports an `ignore` that hides no error."""

from dataclasses import dataclass

from pausepoint import Agent, AsyncClient, Client, Context, Continuation, SyncContext, Worker, agent
from pausepoint.testing import check_resume


@dataclass
class Job:
    id: str


@agent("payouts")
async def payouts(job: Job, ctx: Context) -> str | Continuation:
    await ctx.spawn(count, 3)
    await ctx.spawn(count, "3")  # type: ignore[misc]
    return ctx.continue_with(job)


@agent
def count(up_to: int, ctx: SyncContext) -> None:
    ctx.spawn(only_input, Job("a"))
    ctx.spawn(only_input, 3)  # type: ignore[misc]


@agent(version=1)
async def only_input(job: Job) -> None: ...


@agent
async def nothing() -> None: ...


async def use(client: AsyncClient, blocking: Client) -> None:
    agents: list[Agent] = [payouts, count, nothing]
    Worker(agents)
    Worker([payouts, count, only_input, nothing])
    check_resume(payouts, input=Job("a"), children=[count])
    await client.pause(agent=payouts)
    await client.start(nothing)
    await client.start("payouts", {"id": "a"})
    await client.start(payouts, Job("a"))
    await client.start(payouts, "wrong")  # type: ignore[misc]
    blocking.start(payouts, "wrong")  # type: ignore[misc]
    run = blocking.start(payouts, Job("a"))
    assert run.status != "completed"
    assert run.status != "complete"  # type: ignore[comparison-overlap]
