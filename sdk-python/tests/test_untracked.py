"""Writing requests that a run's code makes outside any operation."""

import asyncio
import importlib.util
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import httpx
import pytest

import pausepoint
from pausepoint import Client, Worker, agent, call, effect, pausable_http_client
from pausepoint.testing import ResumeError, check_resume
from support import async_wait_for
from support.skips import only_in_oldest, only_in_recent


def post(url):
    urllib.request.urlopen(url, b"PUT /in-the-body HTTP/1.0").close()


def post_with_requests(url):
    pytest.importorskip("requests").post(url, json={})


def post_with_httpx(url):
    httpx.post(url.replace("//", "//user:secret@"), verify=False)


def post_with_async_httpx(url):
    async def send():
        async with httpx.AsyncClient(verify=False) as http:
            await http.post(url)

    asyncio.run(send())


def host_of(site):
    return site.url.removeprefix("http://")


def stray_writes(api, run_id):
    return [(write["description"], write["leaked"]) for write in api.get(f"/runs/{run_id}/stray-writes")["items"]]


@pytest.mark.parametrize("send", [post, post_with_requests, post_with_httpx, post_with_async_httpx])
def test_each_library_is_watched(outside, send):
    with pytest.raises(ResumeError) as raised:
        check_resume(agent("careless")(lambda: send(f"{outside.url}/hit/write")))
    assert raised.value.code == "untracked_write"
    assert f"Undisturbed, it sent POST {host_of(outside)} outside any operation" in str(raised.value)
    assert outside.names() == ["write"]


@pytest.mark.skipif(not importlib.util.find_spec("httpx2"), reason="httpx2 is not installed")
def test_a_library_that_the_run_itself_imports_is_watched(outside):
    program = f"""
import sys
from pausepoint import agent
from pausepoint.testing import check_resume

@agent
def careless():
    assert "httpx2" not in sys.modules
    import httpx2
    httpx2.post("{outside.url}/hit/write", verify=False)

check_resume(careless)
"""
    source = Path(pausepoint.__file__).parent.parent
    ended = subprocess.run([sys.executable, "-c", program], cwd=source, capture_output=True, text=True, check=False)
    assert f"it sent POST {host_of(outside)} outside any operation" in ended.stderr


@only_in_oldest
def test_reads_operations_and_other_code_are_not_blamed(outside):
    url = f"{outside.url}/hit/write"

    @agent
    def careful():
        urllib.request.urlopen(url).close()
        httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200))).post(url)
        call(post)(url)
        with pausable_http_client(sync=True, verify=False) as http:
            http.post(url)
        effect(post_with_httpx)(url)

    assert check_resume(careful, reset=lambda: post(url)).warnings == []


@pytest.mark.parametrize("path", ["/v1/traces", "/v1/traces/ingest"], ids=["OpenTelemetry", "OpenAI Agents SDK"])
def test_exporting_traces_is_no_write(site, path):
    check_resume(agent("traced")(lambda: post(f"{site.url}{path}")))


@pytest.mark.parametrize("pattern", ["127.0.0.1", "127.0.0.1:{port}", "*.0.0.1"])
def test_ignored_hosts(outside, pattern):
    careless = agent("careless")(lambda: post(f"{outside.url}/hit/write"))
    check_resume(careless, ignore_hosts=[pattern.format(port=outside.url.rpartition(":")[2])])
    with pytest.raises(ResumeError):
        check_resume(careless, ignore_hosts=["127.0.0.1:1", "0.0.1"])


@pytest.mark.parametrize(("hosts", "error"), [("a.example", TypeError), (["http://a.example"], ValueError)])
def test_bad_ignore_hosts(hosts, error):
    with pytest.raises(error, match="ignore_hosts"):
        Worker([agent("idle")(lambda: None)], token="token", ignore_hosts=hosts)


async def test_a_daemon_thread_that_writes_after_the_stop_is_a_leak(api, work, agent_name, outside):
    may_write = threading.Event()

    def write_later():
        may_write.wait()
        post(f"{outside.url}/hit/late")

    @agent(agent_name)
    async def leaky(_, ctx):
        threading.Thread(target=write_later, daemon=True).start()
        await effect(asyncio.to_thread, name="pay", identity=lambda *_: None)(post, f"{outside.url}/hit/paid")
        await ctx.receive()

    await work(leaky)
    run_id = api.start(agent_name)
    await outside.async_reached("paid")
    api.pause(run_id)
    assert (await api.async_until(run_id, "paused"))["leaks"] == 0
    may_write.set()
    await api.async_until(run_id, lambda run: run["leaks"] == 1)
    assert stray_writes(api, run_id) == [(f"POST {host_of(outside)}", True)]


@only_in_recent
async def test_a_write_while_unwinding_is_a_warning_and_no_leak(api, work, agent_name, outside):
    @agent(agent_name)
    def apologetic(_, ctx):
        try:
            effect(post)(f"{outside.url}/hit/paid")
            ctx.receive()
        finally:
            post(f"{outside.url}/hit/sorry")

    await work(apologetic)
    run_id = api.start(agent_name)
    await outside.async_reached("paid")
    api.pause(run_id)
    run = await api.async_until(run_id, lambda run: run["status"] == "paused" and run["warnings"])
    [warning] = run["warnings"]
    assert warning["code"] == "work_while_unwinding"
    assert f"send POST {host_of(outside)}" in warning["message"]
    assert run["leaks"] == 0


@only_in_oldest
async def test_starting_a_run_with_a_client_is_a_write(api, server, work, agent_name, outside):
    """A replay would start a second one."""

    @agent(agent_name)
    def starter(_, ctx):
        post(f"{outside.url.replace('127.0.0.1', 'localhost')}/hit/ignored")
        with Client(url=server.url, token=server.token) as client:
            client.start(f"{agent_name}-other")

    await work(starter, ignore_hosts=["localhost"])
    run_id = api.start(agent_name)
    await api.async_until(run_id, "completed")
    writes = await async_wait_for("the note", lambda: stray_writes(api, run_id))
    assert writes == [(f"POST {host_of(server)}", False)]
