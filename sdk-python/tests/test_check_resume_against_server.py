"""`check_resume` has a server of its own, in memory. An agent must end there as it does on the real one."""

import pytest

from pausepoint import (
    ChildFailedError,
    Happened,
    NotAChildError,
    Retry,
    agent,
    call,
    effect,
    maybe_performed,
    not_performed,
)
from pausepoint.testing import ResumeError, check_resume_async
from support.skips import only_in_recent

ONCE, TWICE = Retry(attempts=1), Retry(attempts=2, backoff=0.001)


def cases(name, tries):
    """Gives each agent with the way in which it ends. `tries` lists the attempts at their effects."""

    def failing_once(label, error, retry=TWICE, **options):
        async def attempt():
            tries.append(label)
            if tries.count(label) == 1:
                raise error
            return "done"

        async def run():
            return await effect(attempt, **options)()

        return agent(f"{name}-{label}", retry=retry)(run)

    @agent(f"{name}-broken", retry=ONCE)
    async def broken():
        raise ValueError("broken")

    @agent(f"{name}-parent")
    async def parent(_, ctx):
        seen = [await ctx.receive(timeout=0)]
        for child_id in (await ctx.spawn(broken), ctx.run_id):
            try:
                await ctx.join(child_id)
            except (ChildFailedError, NotAChildError) as error:
                seen.append(type(error).__name__)
        return seen

    @agent(f"{name}-fickle", retry=TWICE)
    def fickle():
        effect(lambda _: None, name="mail")(tries.count("fickle"))
        tries.append("fickle")
        call(lambda: 1 / 0, name="divide")()

    return {
        failing_once("refused", not_performed(ValueError())): ("completed", "done"),
        failing_once("idempotent", maybe_performed(ValueError()), idempotent=True): ("completed", "done"),
        failing_once("found", ValueError(), reconcile=lambda _: Happened("found")): ("completed", "found"),
        failing_once("doubtful", ValueError(), ONCE): ("blocked", "effect_unknown"),
        parent: ("completed", [None, "ChildFailedError", "NotAChildError"]),
        fickle: ("blocked", "journal_mismatch"),
        broken: ("failed", "ValueError"),
    }


@only_in_recent
async def test_agents_end_in_the_same_way_on_both(api, work, agent_name, monkeypatch):
    monkeypatch.setattr("pausepoint._execution.replay._TICK_SECONDS", 0.005)
    tries = []
    expected = cases(agent_name, tries)
    await work(*expected)
    runs = {each: api.start(each.name) for each in expected}
    for each, (status, detail) in expected.items():
        run = await api.async_until(runs[each], lambda run: run["status"] in ("completed", "blocked", "failed"))
        assert run["status"] == status, each.name
        assert run["result"] == detail if status == "completed" else detail in str(run)

    for each, (status, detail) in expected.items():
        checking = check_resume_async(each, reset=tries.clear, children=expected.keys() - {each})
        if status == "completed":
            assert (await checking).result == detail
        else:
            with pytest.raises(ResumeError, match=f"(?s)^Undisturbed, it (was )?{status}.*{detail}"):
                await checking
