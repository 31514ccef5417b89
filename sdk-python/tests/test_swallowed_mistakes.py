"""A framework tells only the model of a tool's error, so the operator must hear of a mistake in some other way."""

import pytest

from pausepoint import agent, call, effect
from pausepoint.testing import check_resume


def agent_that_swallows(name, tool):
    @agent(name)
    def framework():
        try:
            return tool(object(), "A-1")
        except TypeError as error:
            return str(error)

    return framework


def refund(context, order):
    return "refunded"


@pytest.mark.parametrize("wrap", [call, effect])
async def test_arguments_that_identify_nothing_show_as_a_failed_call(api, work, agent_name, caplog, wrap):
    await work(agent_that_swallows(agent_name, wrap(refund)))
    run = await api.async_until(api.start(agent_name), "completed")
    assert run["result"].startswith("refund's arguments.context is an object")
    [operation] = api.operations(run["id"])
    assert (operation["kind"], operation["name"], operation["status"]) == ("call", "refund", "failed")
    assert "`identity`" in str(api.get(f"/runs/{run['id']}/operations/{operation['operationId']}"))
    assert f"Run {run['id']}: {run['result']}" in caplog.messages


def test_an_identity_that_raises_is_logged(caplog):
    check_resume(agent_that_swallows("careless", effect(refund, identity=lambda order: order)))
    assert 'The identity function of "refund" raised TypeError' in caplog.messages
