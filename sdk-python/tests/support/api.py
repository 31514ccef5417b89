import asyncio
import json

import httpx

from .wait import wait_for


class Api:
    """The HTTP API, without the SDK, so that a test does not judge the SDK by its own word."""

    def __init__(self, server):
        headers = {"authorization": f"Bearer {server.token}"}
        # No connection is kept, so no request goes out on one that the server is closing.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, limits=limits, timeout=60)

    def get(self, path, **query):
        return _answer(self.http.get(path, params=query or None))

    def post(self, path, body=None):
        return _answer(self.http.post(path, json=body or {}))

    def start(self, agent, input=None, **more):
        """Gives the run's id."""
        return self.post("/runs", {"agent": agent, "input": input, **more})["id"]

    def run(self, run_id):
        return self.get(f"/runs/{run_id}")

    def operations(self, run_id):
        story = self.get(f"/runs/{run_id}/story", unfolded="true", limit=100)
        return [entry for entry in story["items"] if entry["type"] == "operation"]

    def chunks(self, run_id):
        """What a reader of a finished run's stream is left with."""
        chunks = []
        for line in self.http.get(f"/runs/{run_id}/stream", params={"from": 0}).text.splitlines():
            item = json.loads(line.removeprefix("data:")) if line.startswith("data:") else {}
            if item.get("type") == "chunk":
                chunks.append(item)
            elif item.get("type") == "retract":
                chunks = [chunk for chunk in chunks if chunk.get("operation") != item["operation"]]
        return [chunk["value"] for chunk in chunks]

    def pause(self, *run_ids):
        """Gives the hold's id, without waiting for the runs to stop."""
        return self.post("/holds", {"scope": {"runIds": run_ids}})["id"]

    def resume(self, hold_id):
        return self.post(f"/holds/{hold_id}/release")

    def until(self, run_id, wanted):
        """Gives the run once it has the status `wanted`, or once `wanted(run)` is true."""

        def probe():
            run = self.run(run_id)
            if wanted(run) if callable(wanted) else run["status"] == wanted:
                return run
            assert run["status"] not in ("completed", "killed"), f"The run ended without being {wanted}: {run}"

        try:
            return wait_for(f"the run to be {wanted}", probe)
        except TimeoutError as error:
            raise TimeoutError(f"{error}. It is {self.run(run_id)}") from None

    async def async_until(self, run_id, wanted):
        """For a test whose worker runs on the test's own event loop, which `until` would block."""
        return await asyncio.to_thread(self.until, run_id, wanted)


def _answer(response):
    request = response.request
    assert response.is_success, f"{request.method} {request.url.path} gave {response.status_code}: {response.text}"
    return response.json()
