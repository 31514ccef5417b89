import asyncio

import anthropic
import openai
import pytest

from pausepoint import agent, pausable_http_client
from pausepoint.testing import check_resume_async
from support.client_loops import anthropic_loop, openai_loop
from support.refund_story import Kit, faithful
from support.skips import IS_OLDEST


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize(
    # The two environments have the same openai, and so share its cases out.
    ("loop", "is_async"),
    [(openai_loop, not IS_OLDEST), (anthropic_loop, False), (anthropic_loop, True)],
)
async def test_a_tool_loop(story, loop, is_async, stream):
    chunks = await faithful(story, lambda kit: loop(kit, is_async=is_async, stream=stream))
    assert bool(chunks) == stream


def refuse(status):
    return lambda visit: visit.send("{}", status, {"retry-after-ms": "1", "content-type": "application/json"})


def cut_short(visit):
    visit.begin(headers={"content-type": "text/event-stream"})
    visit.write(":\n\n")


# httpx's errors go through openai in one environment, and httpx2's through anthropic in the other.
@pytest.mark.parametrize(("loop", "is_async"), [(openai_loop, False) if IS_OLDEST else (anthropic_loop, True)])
@pytest.mark.parametrize(
    ("answers", "options", "error"),
    [
        ([refuse(429), refuse(500), refuse(400)], {"max_retries": 5}, "BadRequestError"),
        ([lambda visit: None], {"max_retries": 0}, "APIConnectionError"),
        ([cut_short], {"max_retries": 0}, "RemoteProtocolError"),
        ([lambda visit: visit.await_hang_up()], {"max_retries": 0, "timeout": 0.03}, "APITimeoutError"),
    ],
    ids=["retries", "no answer", "cut short", "time-out"],
)
async def test_a_failure_is_the_clients_own_in_every_replay(site, loop, is_async, answers, options, error):
    site.answer = lambda visit: answers[int(visit.headers["x-stainless-retry-count"])](visit)
    bare, pausable = (
        loop(kit(site.url, None), is_async=is_async, stream=True, **options) for kit in (Kit.bare, Kit.pausable)
    )

    async def error_of(converse):
        try:
            await (converse(None) if is_async else asyncio.to_thread(converse, None))
        except Exception as raised:
            return type(raised).__name__, str(raised)

    async def subject():
        return await error_of(pausable)

    expected = await error_of(bare)
    assert expected[0] == error
    report = await check_resume_async(agent("subject")(subject))
    assert (tuple(report.result), report.warnings, report.pauses) == (expected, [], 2 * len(answers) + 1)


def test_the_client_keeps_its_own_time_out_and_takes_the_plain_call():
    client = openai.AsyncOpenAI(api_key="none", http_client=pausable_http_client(verify=False))
    assert client.timeout == openai.DEFAULT_TIMEOUT


def test_anthropic_names_the_class_that_it_needs():
    httpx2 = pytest.importorskip("httpx2")
    with pytest.raises(TypeError, match=r"Use `httpx2\.AsyncClient` instead"):
        anthropic.AsyncAnthropic(api_key="none", http_client=pausable_http_client(verify=False))
    anthropic.AsyncAnthropic(api_key="none", http_client=pausable_http_client(httpx2.AsyncClient, verify=False))
