"""Finds a request's credentials, so that they are left out of its identity and of everything that is stored."""

import re
from collections.abc import AsyncIterator, Iterable
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

import httpx

_HEADER = re.compile(
    r"authorization|cookie|secret|password|(api|access|subscription|functions)[-_]?key"
    r"|(api|auth|access|private|refresh|security|session)[-_]?token",
    re.IGNORECASE,
)
_PARAMETER = re.compile(
    r"key|token|sig|signature|password|(x-)?api[-_]?key|subscription-key|(access|auth)[-_]?token|client[-_]?secret"
    r"|x-(amz|goog)-(credential|date|signature|security-token)",
    re.IGNORECASE,
)
"""It must match a whole name, because a parameter such as `pageToken` is part of what a request asks."""
_SHORTEST_SECRET = 8
"""A shorter value is a placeholder such as "none", and masking it would damage ordinary words."""


def without_credentials(address: str) -> str:
    url = urlsplit(address)
    kept = [each for each in url.query.split("&") if not _PARAMETER.fullmatch(unquote_plus(each.partition("=")[0]))]
    return url._replace(netloc=url.netloc.rpartition("@")[2], query="&".join(kept), fragment="").geturl()


class Credentials:
    """Those of one request. Servers and errors sometimes repeat them."""

    def __init__(self, request: httpx.Request) -> None:
        url = request.url
        found = [url.username, url.password]
        found += [value for name, value in parse_qsl(url.query.decode()) if _PARAMETER.fullmatch(name)]
        for name, value in request.headers.multi_items():
            if _HEADER.search(name):
                # This takes "Bearer KEY" and a list of cookies apart.
                found += re.split(r"[\s;,]+", value)
        secrets = {form for each in found if len(each) >= _SHORTEST_SECRET for form in (each, quote(each, safe=""))}
        self._secrets = sorted((secret.encode() for secret in secrets), key=len, reverse=True)

    def mask(self, text: str) -> str:
        return self._mask(text.encode(errors="replace")).decode()

    def mask_headers(self, headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [
            (name, self.mask(without_credentials(value) if name == "location" else value))
            for name, value in headers
            if not _HEADER.search(name)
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
