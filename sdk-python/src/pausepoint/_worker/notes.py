import asyncio
import itertools

from pausepoint._errors import PausepointError
from pausepoint._limits import NOTES_PER_BATCH
from pausepoint._wire import Note
from pausepoint._worker.background import Background
from pausepoint._worker.transport import Transport, is_refusal_of_body, json_bytes, resend_delay

_MOST_WAITING = 20_000


class Notes:
    """Sends notes, in requests that carry no items. If too many are waiting, it drops the oldest."""

    def __init__(self, background: Background, transport: Transport) -> None:
        self.is_sending = False
        self._background = background
        self._transport = transport
        self._waiting: dict[object, Note] = {}

    def add(self, note: Note) -> None:
        # Only a run's latest `draining` note matters, so those replace one another.
        self._waiting[(note["runId"], note["epoch"]) if note["type"] == "draining" else object()] = note
        if len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]
        if not self.is_sending:
            self.is_sending = True
            self._background.post(lambda: self._background.start(self._send_all()))

    async def _send_all(self) -> None:
        failures = 0
        while True:
            with self._background.lock:
                notes = list(itertools.islice(self._waiting.items(), NOTES_PER_BATCH))
                if not notes:
                    self.is_sending = False
                    return
            try:
                body = json_bytes({"runs": [], "notes": [note for _, note in notes]})
                await self._transport.post(f"{self._transport.worker_path}/batch", body)
            except PausepointError as error:
                if not is_refusal_of_body(error):
                    failures += 1
                    await asyncio.sleep(resend_delay(failures))
                    continue
                self._transport.report(error)
            failures = 0
            with self._background.lock:
                for key, note in notes:
                    if self._waiting.get(key) is note:
                        del self._waiting[key]
