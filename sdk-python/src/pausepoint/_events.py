"""Reads the server's event streams."""

import json


class EventReader:
    """The server writes each event on one line.

    httpx's `iter_lines` is of no use, because it also splits at characters that JSON may hold, such as U+2028.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()

    def feed(self, piece: bytes) -> list[object]:
        """The JSON of each event that this piece of the stream completes."""
        self._unfinished += piece
        if b"\n" not in piece:
            return []
        *lines, self._unfinished = self._unfinished.split(b"\n")
        return [json.loads(line[5:]) for line in lines if line.startswith(b"data:") and line[5:].strip()]
