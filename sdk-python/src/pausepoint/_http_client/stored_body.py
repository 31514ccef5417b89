"""A response's body in the journal.

It keeps the pieces in which it arrived. So in a replay, code that stops reading or emits chunks does so at the same
places. The server reads this form too, to show a model's reply in a run's story.
"""

import contextlib
import zlib

from pausepoint._errors import PausepointError
from pausepoint._limits import VALUE_BYTES

StoredBody = list[str] | bytes
"""Text that an operator can read, or else gzip of the pieces, each preceded by its length."""

_MIB = 1024 * 1024
_GZIP = 16 + zlib.MAX_WBITS
_LENGTH_BYTES = 4
_MOST_TEXT_BYTES = 128 * 1024
_MOST_BYTES = 64 * _MIB
_MOST_COMPRESSED_BYTES = VALUE_BYTES * 5 // 8
"""As base64, this leaves room in one stored value for a last piece, the headers and an error."""
MOST_PIECE_BYTES = 64 * 1024


class BodyPacker:
    def __init__(self) -> None:
        self.pieces: list[bytes] = []
        self._bytes = 0
        self._compressor = zlib.compressobj(wbits=_GZIP)
        self._compressed = bytearray()

    def add(self, piece: bytes) -> None:
        """Raises if the piece does not fit. The earlier ones can then still be stored."""
        if self._bytes + len(piece) > _MOST_BYTES:
            raise _too_large(f"{_MOST_BYTES // _MIB} MiB")
        if len(self._compressed) > _MOST_COMPRESSED_BYTES:
            raise _too_large(f"{_MOST_COMPRESSED_BYTES / _MIB} MiB compressed")
        self.pieces.append(piece)
        self._bytes += len(piece)
        self._compressed += self._compressor.compress(len(piece).to_bytes(_LENGTH_BYTES, "big") + piece)

    def finish(self, *, prefer_text: bool) -> StoredBody:
        if prefer_text and self._bytes <= _MOST_TEXT_BYTES:
            with contextlib.suppress(UnicodeDecodeError):
                return [piece.decode() for piece in self.pieces]
        return bytes(self._compressed + self._compressor.flush())


def pieces_of(body: StoredBody) -> list[bytes]:
    if isinstance(body, list):
        return [text.encode() for text in body]
    framed, pieces, end = zlib.decompress(body, _GZIP), [], 0
    while end < len(framed):
        start = end + _LENGTH_BYTES
        end = start + int.from_bytes(framed[end:start], "big")
        pieces.append(framed[start:end])
    return pieces


def _too_large(limit: str) -> PausepointError:
    advice = "Fetch it inside a @call, and return only what the run needs"
    message = f"response_too_large: pausable_http_client cannot store a response of more than {limit}. {advice}"
    return PausepointError("response_too_large", message)
