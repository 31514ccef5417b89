import asyncio
import sys

import httpx
import pytest


def test_the_server_is_real(api, agent_name):
    run_id = api.start(agent_name, {"n": 1})
    hold_id = api.pause(run_id)
    assert api.until(run_id, "paused")["input"] == {"n": 1}
    api.resume(hold_id)
    api.until(run_id, lambda run: run["status"] != "paused")


async def test_a_stalled_request_is_counted_before_it_is_answered(outside):
    answer = outside.stall("pay")
    async with httpx.AsyncClient(base_url=outside.url) as http:
        paying = asyncio.create_task(http.post("/hit/pay?key=k"))
        await outside.async_reached("pay")
        assert (await http.get("/seen/pay?key=k")).json() is True
        assert not paying.done()
        answer()
        assert (await paying).json() == "pay done"
    assert outside.keys("pay") == ["k"]


def test_other_hosts_are_refused():
    # This is the event that a look-up raises first. Nothing is sent, even if the guard is broken.
    with pytest.raises(PermissionError, match="tried to reach"):
        sys.audit("socket.getaddrinfo", "provider.invalid", 443, 0, 0, 0)
