"""Fetches one response for the journal.

It reads to the end whether or not the function keeps up, because the function may be waiting for an effect, which in
turn waits for this response to be journalled.
"""

import threading
from collections.abc import Callable

import httpx

from pausepoint._execution.requests import Usage
from pausepoint._http_client.credentials import Credentials
from pausepoint._http_client.recording import Head, Recording
from pausepoint._http_client.relay import Send, head_of, headers_of
from pausepoint._http_client.stored_body import MOST_PIECE_BYTES, BodyPacker
from pausepoint._http_client.usage import UsageReader
from pausepoint._values import encode_error


class Download:
    def __init__(self, send: Send, request: httpx.Request, lock: threading.RLock, on_news: Callable[[], None]) -> None:
        self.head: Head | None = None
        self.body = BodyPacker()
        self._send = send
        self._credentials = Credentials(request)
        self._lock = lock
        self._on_news = on_news
        self._content_type = ""
        self._usage = UsageReader("")
        self._is_finished = False

    async def run(self) -> None:
        """It takes the lock itself, and calls `on_news` with it held."""
        response = await self._send()
        try:
            self._begin(response)
            pieces = response.aiter_bytes()
            # A refusal often quotes the key that it refuses.
            async for piece in self._credentials.mask_body(pieces) if response.status_code >= 400 else pieces:
                for start in range(0, len(piece), MOST_PIECE_BYTES):
                    self._add(piece[start : start + MOST_PIECE_BYTES])
        finally:
            await response.aclose()

    def finish(self, error: BaseException | None = None) -> tuple[Recording, Usage | None]:
        """Gives what has come so far, and takes no more."""
        self._is_finished = True
        recording: Recording = {}
        if self.head:
            body = self.body.finish(prefer_text="text/event-stream" not in self._content_type)
            recording["response"] = {**self.head, "body": body}
        if error:
            recording["error"] = self._credentials.mask(encode_error(error))
        return recording, self._usage.finish()

    def _begin(self, response: httpx.Response) -> None:
        # The body is kept decoded.
        untrue = ("content-encoding", "content-length") if "content-encoding" in response.headers else ()
        headers = self._credentials.mask_headers(each for each in headers_of(response) if each[0] not in untrue)
        head = head_of(response, headers)
        head["reason"] = self._credentials.mask(head["reason"])
        with self._lock:
            if not self._is_finished:
                self.head = head
                self._content_type = response.headers.get("content-type", "")
                self._usage = UsageReader(self._content_type)
                self._on_news()

    def _add(self, piece: bytes) -> None:
        with self._lock:
            if not self._is_finished:
                self.body.add(piece)
                self._usage.add(piece)
                self._on_news()
