"""The attached agents' routes, for one session. Each failure is a PausepointError."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from pausepoint._client.api import Api
from pausepoint._errors import PausepointError
from pausepoint._fields import Fields
from pausepoint._time import ms_of

# How long the server may take to answer, including any wait that it was asked for.
_ANSWER_SECONDS = 6


@dataclass(frozen=True)
class EffectRef:
    """An effect's reports go to the run that admitted it, although the session may have a newer run by then."""

    run_id: str
    effect_id: str

    @property
    def path(self) -> str:
        return f"/sessions/{self.run_id}/effects/{self.effect_id}"


class Session:
    def __init__(self, api: Api, agent: str, labels: Mapping[str, str], idle_seconds: float) -> None:
        self._api = api
        self._opening = {
            "agent": agent,
            "key": str(uuid.uuid4()),
            "labels": labels,
            "via": "python",
            "idleMs": ms_of(idle_seconds),
            "ifKilled": "stay",
        }
        self.run_id: str | None = None

    async def open(self) -> None:
        """Opens the run, or tells the server that its agent is still there. A run that was killed stays killed."""
        self.run_id = (await self._send("POST", "/sessions", self._opening)).need("id", str)

    async def ask(self, question: Mapping[str, object], request_key: str) -> tuple[EffectRef, Fields]:
        """To fetch a lost answer, ask again with the same `request_key`."""
        run_id, answer = await self._post_in_run("effects", question, request_key)
        return EffectRef(run_id, answer.need("effectId", str)), answer

    async def extend(self, effect: EffectRef, seconds: float) -> bool:
        """Says whether a pause still waits for the effect."""
        answer = await self._send("POST", f"{effect.path}/extend", {"timeoutMs": ms_of(seconds)})
        return answer.need("status", str) == "in_flight"

    async def report(self, effect: EffectRef, end: Mapping[str, object]) -> None:
        await self._send("POST", f"{effect.path}/end", end)

    async def record_call(self, call: Mapping[str, object]) -> None:
        await self._post_in_run("calls", call)

    async def is_killed(self, run_id: str) -> bool:
        return (await self._send("GET", f"/sessions/{run_id}")).need("status", str) == "killed"

    async def end(self) -> None:
        await self._send("POST", f"/sessions/{self.run_id}/end", {})

    async def _post_in_run(self, route: str, body: object, request_key: str | None = None) -> tuple[str, Fields]:
        """If the run has ended meanwhile, as a silent or a full one does, this opens the next."""

        async def post() -> tuple[str, Fields]:
            run_id = str(self.run_id)
            return run_id, await self._send("POST", f"/sessions/{run_id}/{route}", body, request_key)

        try:
            return await post()
        except PausepointError as error:
            if error.status not in (404, 409):
                raise
        await self.open()
        return await post()

    async def _send(self, method: str, path: str, body: object = None, request_key: str | None = None) -> Fields:
        request = self._api.build(method, path, body, idempotency_key=request_key, timeout=_ANSWER_SECONDS)
        return Fields(await self._api.send_once(request))
