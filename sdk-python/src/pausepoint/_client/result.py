"""Waits for a run's result."""

import math

from pausepoint._client.answers import read_summary
from pausepoint._client.api import Api, segment
from pausepoint._errors import PausepointError
from pausepoint._fields import Fields
from pausepoint._server import is_transient
from pausepoint._time import backoff, now
from pausepoint._values import from_json
from pausepoint._values.format import TAG

# Even a timeout of 0 gets one look at the run, so a request has this long at least.
_LEAST_REQUEST_SECONDS = 1
_MOST_REQUEST_SECONDS = 15

# The server sends one of these markers in place of a payload that it will not or cannot show.
_WHY_WITHHELD = {
    "secret": "this token's role may not open it",
    "erased": "an admin has erased it",
    "unreadable": "its stored bytes are damaged",
}


class _ResultTimeoutError(PausepointError, TimeoutError):
    pass


async def await_result(api: Api, run_id: str, timeout: float | None) -> object:
    """Polls the run, at growing intervals, until it has finished."""
    path = f"/runs/{segment('run_id', run_id)}"
    deadline = now() + (math.inf if timeout is None else timeout)

    async def poll() -> Fields:
        seconds = min(max(deadline - now(), _LEAST_REQUEST_SECONDS), _MOST_REQUEST_SECONDS)
        return Fields(await api.send_once(api.build("GET", path, timeout=seconds)))

    # If the first poll fails, the URL is probably wrong. A later failure is an outage, so polling goes on.
    answer: Fields | None = await api.retrying(poll, deadline)
    polls = 1
    while True:
        run = answer and read_summary(answer)
        if run and run.status == "completed":
            return _decoded(run_id, run.raw.get("result"))
        if run and run.status == "failed":
            raise PausepointError("run_failed", f"Run {run_id} failed: {run.error}")
        if run and run.status == "killed":
            raise PausepointError("run_killed", f"Run {run_id} was killed")
        left = deadline - now()
        if left <= 0:
            state = f"still {run.status}" if run else "out of reach"
            raise _ResultTimeoutError("timeout", f"Run {run_id} is {state} after {timeout:g} s")
        await api.transport.sleep(min(backoff(polls, 0.025, 1), left))
        polls += 1
        try:
            answer = await poll()
        except PausepointError as error:
            if not is_transient(error):
                raise
            answer = None


def _decoded(run_id: str, result: object) -> object:
    if isinstance(result, dict) and (why := _WHY_WITHHELD.get(str(result.get(TAG)))):
        raise PausepointError("result_withheld", f"Run {run_id} completed, but its result is withheld: {why}")
    return from_json(result)
