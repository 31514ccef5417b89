"""What a person is told of a mistake."""

import httpx
import pytest

from pausepoint import AsyncClient, Context, PausepointError, Retry, SyncContext, agent, call, effect
from pausepoint._server import Server
from pausepoint._values import encode
from support import async_wait_for


@pytest.mark.parametrize(("error", "shown"), [(KeyError("iban"), "KeyError: 'iban'"), (ValueError(), "ValueError")])
async def test_a_failure_shows_its_class_and_only_the_agents_frames(server, work, agent_name, error, shown):
    @call
    def look_up():
        raise error

    @agent(agent_name, retry=Retry(attempts=1))
    def payouts():
        look_up()

    await work(payouts)
    async with AsyncClient(url=server.url, token=server.token) as client:
        run = await client.start(payouts)
        with pytest.raises(PausepointError, match=f"failed: {shown}$"):
            await client.result(run.id)
        stack = (await client.get(run.id)).raw["error"]["stack"]
    assert "in payouts" in stack
    assert stack.count('File "') == stack.count(f'File "{__file__}"')


async def only_context(context: Context): ...
async def unannotated(ctx): ...
def swapped(context: "SyncContext", input): ...
def plain(input, ctx: Context): ...
async def awaited(input, ctx: SyncContext): ...


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        *((function, r"Write \(input, ctx\)") for function in (only_context, unannotated, swapped)),
        (plain, "is a SyncContext"),
        (awaited, "is a Context"),
    ],
)
def test_a_context_that_the_function_would_not_get_is_refused(function, advice):
    with pytest.raises(TypeError, match=advice):
        agent(function)


async def test_a_mismatch_says_that_the_code_may_have_changed(api, work, agent_name):
    worker = await work(agent(agent_name)(lambda _, ctx: [effect(int, name="refund")(), ctx.receive()]))
    run_id = api.start(agent_name)
    await async_wait_for("the refund", lambda: any(each["status"] == "succeeded" for each in api.operations(run_id)))
    await worker.stop()
    # It asks for nothing, so the replay need not wait to be sure.
    await work(agent(agent_name)(lambda: None))
    assert "If the code has changed" in str(await api.async_until(run_id, "blocked"))


def test_a_value_that_cannot_be_stored_says_what_can():
    with pytest.raises(
        PausepointError, match=r"result\.a\[0\] is an object, which cannot be stored\. Use .*dataclasses"
    ):
        encode({"a": [object()]}, path="result")


def test_the_url_of_a_page_is_called_a_wrong_url():
    refusal = httpx.Response(403, json={"error": {"code": "forbidden", "message": "Origin: must be http://a.test."}})
    with pytest.raises(PausepointError, match="Check the URL"):
        Server.resolve("http://a.test/connect", "token", None).answer(refusal)
