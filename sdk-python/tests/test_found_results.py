"""The result of an effect that a person, or `reconcile`, has found to have happened."""

from dataclasses import dataclass

import pytest

from pausepoint import Happened, Retry, agent, effect


@dataclass
class Receipt:
    id: str


def shop(name, charges, use, returns=Receipt, **options):
    @effect(**options)
    def charge() -> returns:
        charges.append("charge")
        raise TimeoutError

    @agent(name, retry=Retry(backoff=0.001))
    def checkout():
        return use(charge())

    return checkout


async def run_with_verdict(api, name, **verdict):
    run_id = api.start(name)
    await api.async_until(run_id, "blocked")
    [charge] = api.operations(run_id)
    api.post(f"/runs/{run_id}/effects/{charge['operationId']}/resolve", {"happened": True, **verdict})
    return run_id


@pytest.mark.parametrize(
    ("verdict", "use"), [({"result": {"id": "r-1"}}, lambda receipt: receipt.id), ({}, lambda _: "r-1")]
)
async def test_a_result_is_converted_and_need_not_fit_if_it_is_not_used(api, work, agent_name, verdict, use):
    charges = []
    await work(shop(agent_name, charges, use))
    run = await api.async_until(await run_with_verdict(api, agent_name, **verdict), "completed")
    assert (run["result"], charges) == ("r-1", ["charge"])


async def test_what_reconcile_found_is_converted(api, work, agent_name):
    await work(shop(agent_name, [], lambda receipt: receipt.id, reconcile=lambda _: Happened({"id": "r-1"})))
    assert (await api.async_until(api.start(agent_name), "completed"))["result"] == "r-1"


@pytest.mark.parametrize("use", [bool, lambda receipt: receipt])
async def test_using_a_misfit_blocks_the_run_until_the_code_accepts_it(api, work, agent_name, use):
    charges = []
    worker = await work(shop(agent_name, charges, use))
    run_id = await run_with_verdict(api, agent_name, result={"di": "r-1"})
    run = await api.async_until(run_id, lambda run: "result.di is not a field of Receipt" in str(run))
    assert run["status"] == "blocked"
    await worker.stop()
    await work(shop(agent_name, charges, lambda receipt: receipt["di"], returns=object))
    api.post(f"/runs/{run_id}/retry")
    assert ((await api.async_until(run_id, "completed"))["result"], charges) == ("r-1", ["charge"])


async def test_an_effects_own_result_is_never_converted(api, work, agent_name):
    seen = []

    @effect
    def charge() -> Receipt:
        return {"id": "r-1"}

    @agent(agent_name, retry=Retry(backoff=0.001))
    def checkout():
        seen.append(charge())
        assert len(seen) == 2

    await work(checkout)
    await api.async_until(api.start(agent_name), "completed")
    assert seen == [{"id": "r-1"}] * 2
