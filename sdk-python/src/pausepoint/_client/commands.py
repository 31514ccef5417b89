"""The clients' methods, each written once."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from typing import Literal, TypeVar

from pausepoint._agent import Agent
from pausepoint._checks import check_integer
from pausepoint._client.answers import Hold, Run, RunStatus, RunSummary, StreamItem, read_hold, read_run, read_summary
from pausepoint._client.api import Api, Query, segment
from pausepoint._client.result import await_result
from pausepoint._client.stream import follow
from pausepoint._fields import Fields
from pausepoint._time import Duration, seconds_of
from pausepoint._values import to_json
from pausepoint._wire import present

# The server keeps the start of a reason to stop, but refuses a body of many megabytes unread.
_MOST_REASON_LENGTH = 10_000
_PAGE_SIZE = 200

_Input = TypeVar("_Input")


class Commands:
    def __init__(self, api: Api) -> None:
        self._api = api

    async def start(
        self,
        agent: str | Agent[_Input],
        input: _Input | None = None,
        *,
        labels: Mapping[str, str] | None = None,
        if_held: Literal["queue", "refuse"] = "queue",
        idempotency_key: str | None = None,
    ) -> Run:
        """Starts a run. Under a hold it starts paused, or with `if_held="refuse"` this raises `held`."""
        if if_held not in ("queue", "refuse"):
            raise ValueError(f'if_held must be "queue" or "refuse", not {if_held!r}')
        # A server of version 0.1.0 refuses a field that it does not know, so the default is not sent.
        options = present(labels=_labels(labels), ifHeld=None if if_held == "queue" else if_held)
        body = {"agent": _name_of(agent), "input": to_json(input, path="input"), **options}
        return read_run(await self._post("/runs", body, idempotency_key))

    async def get(self, run_id: str) -> Run:
        return read_run(Fields(await self._api.request("GET", _run_path(run_id))))

    async def runs(
        self,
        *,
        status: RunStatus | Iterable[RunStatus] | None = None,
        agent: str | Agent | None = None,
        labels: Mapping[str, str] | None = None,
        hold_id: str | None = None,
        in_doubt: bool = False,
        top_level: bool = False,
    ) -> AsyncGenerator[RunSummary, None]:
        """The runs that match every filter, newest first. It fetches more as you go on."""
        filters: Query = {
            "status": status if status is None or isinstance(status, str) else ",".join(status),
            "agent": None if agent is None else _name_of(agent),
            "label": [f"{name}={value}" for name, value in (_labels(labels) or {}).items()],
            "holdId": hold_id,
            "inDoubt": in_doubt or None,
            "topLevel": top_level or None,
            "limit": _PAGE_SIZE,
        }
        if empty := [name for name, value in filters.items() if value == ""]:
            raise ValueError(f"The filter {empty[0]} is empty, and the server would list every run")
        cursor = None
        while True:
            page = Fields(await self._api.request("GET", "/runs", query={**filters, "cursor": cursor}))
            for run in page.parts("items"):
                yield read_summary(run)
            if (cursor := page.get("nextCursor", str)) is None:
                return

    async def result(self, run_id: str, *, timeout: Duration | None = None) -> object:
        """Waits, through pauses and outages, for the run to complete.

        Raises `run_failed`, `run_killed`, `result_withheld` or `timeout`. The run goes on after a timeout.
        """
        return await await_result(self._api, run_id, None if timeout is None else seconds_of("timeout", timeout))

    async def send(self, run_id: str, body: object, *, idempotency_key: str | None = None) -> str:
        """Puts a message in the run's inbox, and gives the message's id."""
        fields = {"body": to_json(body, path="body")}
        return (await self._post(f"{_run_path(run_id)}/messages", fields, idempotency_key)).need("id", str)

    def stream(self, run_id: str, *, offset: int = 0) -> AsyncGenerator[StreamItem, None]:
        """What the run emits, and its pauses, from `offset` to its `end`. No item is lost or repeated."""
        check_integer("offset", offset, 0)
        return follow(self._api, f"{_run_path(run_id)}/stream", offset)

    async def pause(
        self,
        *,
        all: bool = False,
        agent: str | Agent | None = None,
        labels: Mapping[str, str] | None = None,
        effect: str | None = None,
        run_ids: Iterable[str] | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Hold:
        """Places a hold on `all` runs, on `run_ids`, or on any of `agent`, `labels` and `effect` together.

        From its answer on, no covered run is admitted to a new effect. The runs may still be pausing: see `Hold.state`.
        """
        scope = present(
            all=all or None,
            agent=None if agent is None else _name_of(agent),
            labels=_labels(labels),
            effect=effect,
            runIds=_run_ids(run_ids),
        )
        if not scope:
            raise ValueError("Say what to pause: all=True, run_ids, or any of agent, labels and effect")
        return read_hold(await self._post("/holds", present(scope=scope, reason=_short(reason)), idempotency_key))

    async def hold(self, hold_id: str) -> Hold:
        return read_hold(Fields(await self._api.request("GET", _hold_path(hold_id))))

    async def resume(
        self,
        hold_id: str,
        *,
        run_ids: Iterable[str] | None = None,
        runs_per_second: float | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Hold:
        """Releases a hold: from all its runs at once, from only `run_ids`, or gradually at `runs_per_second`."""
        body = present(runIds=_run_ids(run_ids), runsPerSecond=runs_per_second, reason=reason)
        return read_hold(await self._post(f"{_hold_path(hold_id)}/release", body, idempotency_key))

    async def kill(self, run_id: str, *, reason: str, idempotency_key: str | None = None) -> Run:
        """Ends the run and its descendants for good."""
        return read_run(await self._post(f"{_run_path(run_id)}/kill", {"reason": _short(reason)}, idempotency_key))

    async def request(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        query: Query | None = None,
        idempotency_key: str | None = None,
    ) -> object:
        """Any route of docs/api.md, with the same retries. `path` follows /api/v1. Body and answer are plain JSON."""
        # httpx would send a whole URL to its own host, with the token.
        if not path.startswith("/"):
            raise ValueError(f'path must start with "/", as "/holds" does, and {path!r} does not')
        return await self._api.request(method.upper(), path, body, query=query, idempotency_key=idempotency_key)

    async def _post(self, path: str, body: object, idempotency_key: str | None) -> Fields:
        return Fields(await self._api.request("POST", path, body, idempotency_key=idempotency_key))


def _run_path(run_id: str) -> str:
    return f"/runs/{segment('run_id', run_id)}"


def _hold_path(hold_id: str) -> str:
    return f"/holds/{segment('hold_id', hold_id)}"


def _name_of(agent: str | Agent) -> str:
    name = agent if isinstance(agent, str) else getattr(agent, "name", None)
    if not isinstance(name, str):
        raise TypeError(f"agent must be an agent or its name, not a {type(agent).__name__}")
    return name


def _labels(labels: Mapping[str, str] | None) -> dict[str, str] | None:
    return None if labels is None else dict(labels)


def _run_ids(run_ids: Iterable[str] | None) -> list[str] | None:
    if isinstance(run_ids, str):
        raise TypeError("run_ids must be a list of ids, not one str")
    return None if run_ids is None else list(run_ids)


def _short(reason: str | None) -> str | None:
    return reason.strip()[:_MOST_REASON_LENGTH] if isinstance(reason, str) else reason
