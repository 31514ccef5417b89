"""Finds a request's credentials, so that they are left out of its identity and of everything that is stored."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, quote, unquote, unquote_plus, urlsplit

CREDENTIAL_HEADER = re.compile(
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


def credentials_in(address: str, headers: Iterable[tuple[str, str]]) -> list[str]:
    """Longest first, and each also as a URL would quote it."""
    url = urlsplit(address)
    found = [unquote(url.username or ""), unquote(url.password or "")]
    found += [value for name, value in parse_qsl(url.query) if _PARAMETER.fullmatch(name)]
    for name, value in headers:
        if CREDENTIAL_HEADER.search(name):
            # This takes "Bearer KEY" and a list of cookies apart.
            found += re.split(r"[\s;,]+", value)
    secrets = {form for each in found if len(each) >= _SHORTEST_SECRET for form in (each, quote(each, safe=""))}
    return sorted(secrets, key=len, reverse=True)
