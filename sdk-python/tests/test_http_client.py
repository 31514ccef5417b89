"""pausable_http_client with httpx alone. tests/frameworks/ has the model clients and the frameworks."""

import asyncio
import gzip
import json
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

import pausepoint
from pausepoint import PausepointError, Retry, Usage, agent, attach, call, effect, pausable_http_client
from pausepoint._http_client.usage import UsageReader
from support import async_wait_for, wait_for
from support.skips import only_in_oldest, only_in_recent

EVENTS = {"content-type": "text/event-stream"}
KEY = "sk-live-0123456789"


@pytest.fixture
def http():
    return pausable_http_client(verify=False, timeout=60)


@pytest.fixture
def plain_http():
    return pausable_http_client(sync=True, verify=False, timeout=60)


@pytest.fixture
def start(api, work, agent_name):
    async def start(function, **options):
        await work(agent(agent_name, **options)(function))
        return api.start(agent_name)

    return start


@pytest.fixture
def replayed(api, start):
    """Runs `function` in a run, and again in a replay. Checks that it gives the same, and gives that and the run."""

    async def replayed(function):
        results = []

        async def run(input, ctx):
            results.append(await function(ctx))
            if len(results) == 1:
                await asyncio.Event().wait()

        run_id = await start(run)
        await async_wait_for("the first result", lambda: results or api.run(run_id)["status"] == "failed")
        await resume(api, await pause(api, run_id), run_id)
        assert results[1] == results[0]
        return results[0], run_id

    return replayed


async def pause(api, run_id):
    hold_id = api.pause(run_id)
    await api.async_until(run_id, "paused")
    return hold_id


async def resume(api, hold_id, run_id):
    api.resume(hold_id)
    return (await api.async_until(run_id, "completed"))["result"]


@only_in_oldest
async def test_a_replay_sees_the_same_responses_and_errors(api, site, http, replayed):
    def answer(visit):
        if visit.path == "/zipped":
            visit.send(gzip.compress(b"\xff\x00 unzipped"), headers={"content-encoding": "gzip"})
        elif visit.path == "/moved":
            visit.send("see there", 307, {"location": "/text"})
        elif visit.path == "/cut":
            visit.begin()
            visit.write("the start")
        elif visit.path == "/slow":
            visit.await_hang_up()
        elif visit.path != "/dropped":
            visit.send(f"visit {visit.nth} é", 429 if visit.path == "/refused" else 200, {"x-id": "7"})

    async def ask_all(_):
        seen = []
        for path in ("text", "text", "zipped", "moved", "refused", "cut", "dropped", "slow"):
            try:
                response = await http.post(
                    f"{site.url}/{path}", timeout=httpx.Timeout(60, read=0.1 if path == "slow" else 60)
                )
                seen.append((response.status_code, response.headers.get("x-id"), response.content))
            except httpx.HTTPError as error:
                seen.append((type(error), error.request.url.path))
        return seen

    site.answer = answer
    seen, run_id = await replayed(ask_all)
    assert seen == [
        (200, "7", "visit 1 é".encode()),
        (200, "7", "visit 2 é".encode()),
        (200, None, b"\xff\x00 unzipped"),
        (200, "7", "visit 5 é".encode()),
        (429, "7", "visit 6 é".encode()),
        (httpx.RemoteProtocolError, "/cut"),
        (httpx.RemoteProtocolError, "/dropped"),
        (httpx.ReadTimeout, "/slow"),
    ]
    assert len(site.visits) == 9
    assert sorted(each["status"] for each in api.operations(run_id)) == ["failed"] * 4 + ["succeeded"] * 4


@pytest.mark.parametrize("how", ["before the head", "in the body", "by closing"])
async def test_a_replay_gives_up_where_the_function_did(site, http, replayed, how):
    def answer(visit):
        if how != "before the head":
            visit.begin(headers=EVENTS)
            visit.write("first")
        visit.await_hang_up()

    async def give_up(_):
        seen = []

        async def read():
            async with http.stream("POST", site.url) as response:
                async for piece in response.aiter_text():
                    seen.append(piece)
                    if how == "by closing":
                        break

        reading = asyncio.create_task(read())
        await async_wait_for("the request", lambda: site.visits if how == "before the head" else seen)
        if how != "by closing":
            await asyncio.sleep(0.02)
            reading.cancel()
        await asyncio.wait([reading])
        return seen, reading.cancelled() or reading.result()

    site.answer = answer
    result, _ = await replayed(give_up)
    assert result == ([] if how == "before the head" else ["first"], None if how == "by closing" else True)
    assert [visit.has_hung_up for visit in site.visits] == [True]


@only_in_recent
async def test_a_time_out_around_several_requests_ends_a_replay_in_the_same_way(site, http, replayed, monkeypatch):
    monkeypatch.setattr("pausepoint._execution.giving_up._GIVE_UP_MARGIN_SECONDS", 0.2)
    has_begun, time_outs = asyncio.Event(), []

    def answer(visit):
        visit.begin()
        visit.write("start")
        visit.end() if visit.nth == 1 else visit.await_hang_up()

    async def ask_twice():
        await http.post(site.url)
        if not time_outs:
            # This stands for the time of the first request, which a replay does not take.
            await asyncio.sleep(0.6)
        async with http.stream("POST", site.url) as response:
            async for _ in response.aiter_bytes():
                has_begun.set()

    async def impatient(_):
        asking = asyncio.create_task(ask_twice())
        await has_begun.wait()
        await asyncio.sleep(0.4 if time_outs else 0)
        time_outs.append(asking.cancel())
        await asyncio.wait([asking])
        return asking.cancelled()

    site.answer = answer
    assert (await replayed(impatient))[0] is True


@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("has_begun", [False, True])
async def test_a_pause_hangs_up_and_retracts(api, start, site, http, plain_http, is_plain, has_begun):
    heard, caught = [], []

    def answer(visit):
        if has_begun or visit.nth > 1:
            visit.begin(headers=EVENTS)
            visit.write(f"start {visit.nth}\n")
        if visit.nth == 1:
            return visit.await_hang_up()
        visit.write("end\n")
        visit.end()

    async def talk(input, ctx):
        try:
            async with http.stream("POST", site.url) as response:
                async for line in response.aiter_lines():
                    ctx.emit(line)
                    heard.append(line)
        except BaseException as error:
            caught.append(type(error))
            raise
        await ctx.receive()

    def plain_talk(input, ctx):
        try:
            with plain_http.stream("POST", site.url) as response:
                for line in response.iter_lines():
                    ctx.emit(line)
                    heard.append(line)
        except BaseException as error:
            caught.append(type(error))
            raise
        ctx.receive()

    site.answer = answer
    run_id = await start(plain_talk if is_plain else talk)
    await async_wait_for("the request", lambda: heard if has_begun else site.visits)
    hold_id = await pause(api, run_id)
    await async_wait_for("the hang-up", lambda: site.visits[0].has_hung_up)
    assert caught == [asyncio.CancelledError]

    api.resume(hold_id)
    await api.async_until(run_id, lambda run: run["waitingFor"] == "message")
    hold_id = await pause(api, run_id)
    api.post(f"/runs/{run_id}/messages", {"body": "go on"})
    await resume(api, hold_id, run_id)
    assert heard.count("end") == 2
    assert len(site.visits) == 2
    assert api.chunks(run_id) == ["start 2", "end"]


@pytest.mark.parametrize("is_plain", [False, True])
async def test_an_effect_in_the_middle_of_a_stream_waits_for_its_end(api, start, site, http, is_plain):
    """The plain effect blocks the loop of the stream's reader."""
    asked, paid = [], []
    pay = effect(lambda line: paid.append(line), name="pay")

    @effect
    async def async_pay(line):
        paid.append(line)

    def answer(visit):
        visit.begin(headers=EVENTS)
        visit.write(f"pay {visit.nth}\n")
        if visit.nth == 1:
            return visit.await_hang_up()
        visit.write("thanks\n")
        visit.end()

    async def obey(input, ctx):
        async with http.stream("POST", site.url) as response:
            async for line in response.aiter_lines():
                ctx.emit(line)
                if line.startswith("pay"):
                    asked.append(line)
                    pay(line) if is_plain else await async_pay(line)
                    ctx.emit("paid")
        if len(asked) == 2:
            asked.append("all")
            await asyncio.Event().wait()

    def drive(run_id):
        for times in (1, 3):
            wait_for("the agent", lambda times=times: len(asked) == times)
            hold_id = api.pause(run_id)
            api.until(run_id, "paused")
            api.resume(hold_id)
        api.until(run_id, "completed")

    site.answer = answer
    run_id = await start(obey)
    await asyncio.to_thread(drive, run_id)
    assert paid == ["pay 2"]
    assert api.chunks(run_id) == ["pay 2", "paid", "thanks"]


@only_in_recent
async def test_a_stream_that_ends_within_the_grace_is_kept_and_its_effect_waits(api, start, site, http):
    heard, paid, may_end = [], [], threading.Event()

    def answer(visit):
        visit.begin(headers=EVENTS)
        visit.write("start\n")
        may_end.wait(60)
        visit.write("end\n")
        visit.end()

    async def obey(input, ctx):
        async with http.stream("POST", site.url) as response:
            async for line in response.aiter_lines():
                ctx.emit(line)
                heard.append(line)
        effect(paid.append)(line)

    site.answer = answer
    run_id = await start(obey, call_grace=20)
    await async_wait_for("the line", lambda: heard)
    hold_id = api.pause(run_id)
    await api.async_until(run_id, lambda run: run["status"] == "pausing" and run["pause"].get("waitingOn") == "calls")
    may_end.set()
    await api.async_until(run_id, "paused")
    assert (heard, paid) == (["start"], [])
    await resume(api, hold_id, run_id)
    assert (len(site.visits), paid, api.chunks(run_id)) == (1, ["end"], ["start", "end"])


@only_in_oldest
async def test_a_function_that_returns_from_a_lost_response_is_run_again(api, start, site, plain_http):
    heard = []

    def answer(visit):
        visit.begin(headers=EVENTS)
        visit.write(f"reply {visit.nth}\n")
        visit.await_hang_up()

    def first_line(input, ctx):
        with plain_http.stream("POST", site.url) as response:
            for line in response.iter_lines():
                ctx.emit(line)
                heard.append(line)
                wait_for("the pause", lambda: site.visits[0].has_hung_up)
                return line

    site.answer = answer
    run_id = await start(first_line)
    await async_wait_for("the line", lambda: heard)
    assert await resume(api, await pause(api, run_id), run_id) == "reply 2"
    assert api.chunks(run_id) == ["reply 2"]


@only_in_oldest
async def test_a_thread_that_returns_after_the_signal_keeps_its_chunks(api, start):
    began, go_on = threading.Event(), threading.Event()

    def late(input, ctx):
        began.set()
        go_on.wait()
        ctx.emit("late")

    run_id = await start(late)
    await async_wait_for("the start", began.is_set)
    api.pause(run_id)
    await api.async_until(run_id, lambda run: run["status"] == "pausing" and run["pause"].get("waitingOn"))
    go_on.set()
    await api.async_until(run_id, "completed")
    assert api.chunks(run_id) == ["late"]


@only_in_oldest
async def test_no_credential_is_stored_and_one_may_be_rotated(api, site, http, replayed):
    keys = iter([KEY, "sk-live-rotated-key"])

    def answer(visit):
        visit.begin(401, {"set-cookie": "session=cookie-value", "x-echo": visit.path})
        for piece in (f"Bad key {KEY[:9]}", f"{KEY[9:]}!"):
            visit.write(piece)
        visit.end()

    async def ask(_):
        key = next(keys)
        response = await http.post(f"{site.url}/?key={key}&page=2", headers={"authorization": f"Bearer {key}"})
        with pytest.raises(httpx.LocalProtocolError) as invalid:
            await http.post(site.url, headers={"x-api-key": f"{key}\n"})
        return response.text, response.headers["x-echo"], "set-cookie" in response.headers, str(invalid.value)

    site.answer = answer
    result, run_id = await replayed(ask)
    stars = "*" * len(KEY)
    assert result[:3] == (f"Bad key {stars}!", f"/?key={stars}&page=2", False)
    assert [visit.headers["authorization"] for visit in site.visits] == [f"Bearer {KEY}"]
    stored = json.dumps(
        [api.get(f"/runs/{run_id}/operations/{each['operationId']}") for each in api.operations(run_id)]
    )
    assert stars in stored
    assert KEY[9:] not in stored
    assert "cookie-value" not in stored


@only_in_recent
async def test_an_error_that_ends_the_run_shows_no_credential(api, start, site, http, caplog):
    site.answer = lambda visit: visit.send("no", 401)

    async def ask():
        try:
            (await http.post(f"{site.url}/ask?key={KEY}")).raise_for_status()
        except httpx.HTTPError as error:
            raise ValueError(f"It said: {error}") from error

    run = await api.async_until(await start(ask, retry=Retry(attempts=1)), "failed")
    for shown in (run["error"]["message"], run["error"]["stack"], caplog.text):
        assert f"{site.url}/ask" in shown
        assert KEY not in shown


@only_in_recent
async def test_identity_and_forms(site, http, replayed):
    timeless = pausable_http_client(verify=False, identity=lambda method, url, body: [url, body.split(" at ")[0]])

    async def ask(_):
        await timeless.post(site.url, content=f"Hello at {random.random()}")
        await http.post(site.url, files={"file": b"\xff\xfe"})

    await replayed(ask)
    assert len(site.visits) == 2


@only_in_recent
async def test_a_body_that_is_too_large_fails_and_one_below_the_limit_is_kept(site, http, replayed):
    noise = random.randbytes(3 * 2**20)
    site.answer = lambda visit: visit.send(noise[: int(visit.body)])

    async def ask(_):
        with pytest.raises(PausepointError) as too_large:
            await http.post(site.url, content=str(len(noise)))
        return too_large.value.code, (await http.post(site.url, content=str(2**21))).content == noise[: 2**21]

    assert (await replayed(ask))[0] == ("response_too_large", True)
    assert len(site.visits) == 2


@only_in_oldest
async def test_a_retry_sends_again_the_request_whose_refusal_ended_the_function(api, start, site, http):
    site.answer = lambda visit: visit.send(str(visit.nth), 503 if visit.nth == 2 else 200)

    async def ask():
        return [(await http.post(site.url, content=body)).raise_for_status().text for body in "ab"]

    run_id = await start(ask, retry=Retry(attempts=2, backoff=0.01, ask_again=False))
    assert (await api.async_until(run_id, "completed"))["result"] == ["1", "3"]


@only_in_oldest
async def test_a_replay_waits_through_a_back_off_without_changing_a_race(site, http, replayed, monkeypatch):
    monkeypatch.setattr("pausepoint._execution.replay._TICK_SECONDS", 0.005)
    ended = []

    def answer(visit):
        if visit.body == b"slow":
            wait_for("the retry's end", lambda: ended)
        visit.send("body", 429 if [each.body for each in site.visits].count(b"retried") == 1 and not ended else 200)

    async def ask(body):
        while (await http.post(site.url, content=body)).is_error:
            await asyncio.sleep(0.2)
        ended.append(body)

    async def race(_):
        await asyncio.gather(ask("retried"), ask("slow"))
        return ended[-2:]

    site.answer = answer
    assert (await replayed(race))[0] == ["retried", "slow"]


@only_in_oldest
async def test_it_only_sends_outside_a_run_and_inside_an_operation(api, server, start, site, http, plain_http):
    site.answer = lambda visit: visit.send(gzip.compress(visit.body), 401, {"content-encoding": "gzip"})
    headers = {"x-api-key": KEY}

    async def ask():
        return (await http.post(site.url, content=KEY, headers=headers)).text

    async def wrapped():
        return [await call(ask)() == KEY, await effect(ask)() == KEY]

    assert await ask() == KEY
    with attach("sender", url=server.url, token=server.token):
        assert plain_http.post(site.url, content=KEY, headers=headers).text == KEY
    run_id = await start(wrapped)
    assert (await api.async_until(run_id, "completed"))["result"] == [True, True]
    assert [each["name"] for each in api.operations(run_id)] == ["ask", "ask"]


async def test_runs_threads_and_loops_share_a_client(api, work, agent_name, site, http, plain_http):
    site.answer = lambda visit: visit.send(visit.body)

    async def echo(text):
        return (await http.post(site.url, content=text)).text

    @agent(agent_name)
    def busy(name):
        with ThreadPoolExecutor() as pool:
            on_loops = pool.map(lambda n: asyncio.run(echo(f"{name}{n}")), "ab")
            in_threads = pool.map(lambda n: plain_http.post(site.url, content=f"{name}{n}").text, "cd")
            return [*on_loops, *in_threads]

    await work(busy)
    for name, run_id in [(name, api.start(agent_name, name)) for name in "12345"]:
        assert await echo(name) == name
        assert (await api.async_until(run_id, "completed"))["result"] == [f"{name}{n}" for n in "abcd"]


def test_options_and_proxies_from_the_environment_apply(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", site.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with pausable_http_client(sync=True, verify=False, base_url=f"{site.url}/v1", headers={"x-team": "a"}) as http:
        http.get("/models")
    # Only a proxy is sent the whole URL.
    assert [(visit.path, visit.headers["x-team"]) for visit in site.visits] == [(f"{site.url}/v1/models", "a")]
    mocked = pausable_http_client(sync=True, transport=httpx.MockTransport(lambda _: httpx.Response(200, text="mock")))
    assert mocked.get(site.url).text == "mock"


DROPPED_STREAMS = """
import gc, sys, httpx
from pausepoint import agent, pausable_http_client
from pausepoint.testing import check_resume

class Collecting(httpx.AsyncHTTPTransport):
    async def handle_async_request(self, request):
        gc.collect()
        return await super().handle_async_request(request)

http = pausable_http_client(sync=True, transport=Collecting(verify=False))

def pieces(cycle):
    with http.stream("POST", sys.argv[1]) as response:
        yield from response.iter_bytes()

def drop_a_stream():
    cycle = []
    cycle.append(pieces(cycle))
    return next(cycle[0]).decode()

def drop_two():
    return [drop_a_stream(), drop_a_stream()]

# Each collection is then quick.
gc.freeze()
print(check_resume(agent(drop_two)).result, drop_two())
"""


def test_a_stream_that_the_collector_closes_blocks_neither_requests_nor_the_exit(site):
    """A `break` leaves a model client's plain stream in a cycle. Here it is collected on the thread that sends."""
    command, source = [sys.executable, "-c", DROPPED_STREAMS, site.url], Path(pausepoint.__file__).parent.parent
    ended = subprocess.run(command, cwd=source, capture_output=True, text=True, check=False, timeout=60)
    assert (ended.stdout, ended.stderr) == ("['ok', 'ok'] ['ok', 'ok']\n", "")


def test_a_request_is_logged_once_and_a_signed_redirect_never(site, plain_http, caplog):
    site.answer = lambda visit: visit.send("body", 307 if visit.nth == 1 else 200, {"location": f"/file?sig={KEY}"})
    with caplog.at_level("INFO", "httpx"):
        plain_http.get(f"{site.url}/start")
    assert [each for each in caplog.messages if site.url in each] == [
        f'HTTP Request: GET {site.url}/start "HTTP/1.1 200 OK"'
    ]


@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        ([dict], {}, "Client or AsyncClient of httpx or httpx2, and not dict"),
        ([httpx.Client], {"sync": True}, "not both"),
        ([], {"sync": "yes"}, "True or False"),
        ([], {"identity": "body"}, "identity"),
        ([], {"sync": True, "transport": httpx.BaseTransport()}, "AsyncHTTPTransport"),
        ([], {"verify": False, "timout": 5}, "timout"),
    ],
)
def test_misuse(args, options, message):
    with pytest.raises(TypeError, match=message):
        pausable_http_client(*args, **options)


ANTHROPIC = {"input_tokens": 10, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 70}
CHAT = {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 70}, "completion_tokens": 50}
RESPONSES = {"input_tokens": 100, "output_tokens": 50, "output_tokens_details": {"reasoning_tokens": 30}}
GEMINI = {"promptTokenCount": 90, "toolUsePromptTokenCount": 10, "candidatesTokenCount": 20, "thoughtsTokenCount": 30}


def usage_in(content_type, body):
    reader = UsageReader(content_type)
    for byte in body.encode():
        reader.add(bytes([byte]))
    return reader.finish()


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"message": {"usage": {**ANTHROPIC, "output_tokens": 1}}},
            {"usage": {"input_tokens": None, "output_tokens": 50}},
        ],
        [{"usage": None}, {"usage": CHAT}],
        [{"usage": {**CHAT, **RESPONSES}}],
        [{"response": {"usage": None}}, {"response": {"usage": RESPONSES}}],
        [{"usageMetadata": {"promptTokenCount": 90, "candidatesTokenCount": 5}}, {"usageMetadata": GEMINI}],
    ],
)
def test_each_token_is_counted_once(messages):
    events = "".join(f"data: {json.dumps(message)}\r\n\r\n" for message in messages) + "data: [DONE]\n\n"
    expected = Usage(input_tokens=100, output_tokens=50)
    assert usage_in("text/event-stream", events) == usage_in("application/json", json.dumps(messages)) == expected


@pytest.mark.parametrize(
    "body", ['{"usage": "daily"}', '[null, "usage", {"usage": {"input_tokens": "1"}}]', '{"usage":']
)
def test_other_bodies_have_no_usage(body):
    assert usage_in("application/json", body) is None


@only_in_recent
async def test_the_model_is_named_by_the_body_or_the_path(api, start, site, http):
    site.answer = lambda visit: visit.send(json.dumps({"usage": CHAT}), headers={"content-type": "application/json"})

    async def ask():
        await http.post(site.url, json={"model": "gpt-x"})
        await http.post(f"{site.url}/v1beta/models/gemini-x:generateContent", json={})
        await http.post(f"{site.url}/secret-path", json=[])

    run_id = await start(ask)
    await api.async_until(run_id, "completed")
    operations = api.operations(run_id)
    assert {each["name"] for each in operations} == {"gpt-x", "gemini-x", f"POST {site.url.removeprefix('http://')}"}
    assert [each["usage"]["inputTokens"] for each in operations] == [100] * 3
