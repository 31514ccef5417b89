"""Masks a request's credentials in its answer."""

from collections.abc import AsyncIterator, Iterable

import httpx

from pausepoint._credentials import CREDENTIAL_HEADER, credentials_in, without_credentials


class Credentials:
    """Those of one request. Servers and errors sometimes repeat them."""

    def __init__(self, request: httpx.Request) -> None:
        self._secrets = [each.encode() for each in credentials_in(str(request.url), request.headers.multi_items())]

    def mask(self, text: str) -> str:
        return self._mask(text.encode(errors="replace")).decode()

    def mask_headers(self, headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [
            (name, self.mask(without_credentials(value) if name == "location" else value))
            for name, value in headers
            if not CREDENTIAL_HEADER.search(name)
        ]

    async def mask_body(self, pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """The end of each piece is held back, because it may be the start of a secret."""
        longest = max(map(len, self._secrets), default=1)
        held = b""
        async for piece in pieces:
            masked = self._mask(held + piece)
            safe = max(0, len(masked) - longest + 1)
            held = masked[safe:]
            yield masked[:safe]
        yield held

    def _mask(self, content: bytes) -> bytes:
        """The length stays the same, so that a `content-length` is still true."""
        for secret in self._secrets:
            content = content.replace(secret, b"*" * len(secret))
        return content
