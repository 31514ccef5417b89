"""The request and the response that an HTTP client's error holds, without their credentials.

A request keeps its method, and its URL without user, password and query. A response keeps its status, its body, and the
headers that code reads to decide on a retry.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from pausepoint._credentials import credentials_in
from pausepoint._values.ambiguity import attribute_of
from pausepoint._values.classes import loaded
from pausepoint._values.format import untyped

_LIBRARIES = ("httpx", "httpx2", "requests")
_KEPT_HEADER = re.compile(
    r"content-type|date|retry-after.*|x-should-retry|.*request-?id|.*rate-?limit.*", re.IGNORECASE
)
_BODY_BYTES = 32 * 1024


def describe_http(part: object) -> dict[str, object] | None:
    for library in _LIBRARIES:
        if loaded(f"{library}:Response") in type(part).__mro__:
            headers = dict(untyped(attribute_of(part, "headers").items)())  # type: ignore
            # Reading `content` could wait on the network.
            body = attribute_of(part, "_content")
            return {
                "library": library,
                "status": attribute_of(part, "status_code"),
                "headers": {name: value for name, value in headers.items() if _KEPT_HEADER.fullmatch(name)},
                # As text where possible, for the operator to read.
                "body": body[:_BODY_BYTES].decode(errors="surrogateescape") if isinstance(body, bytes) else "",
                "request": describe_http(attribute_of(part, "request")),
            }
        if loaded(f"{library}:{_request_class(library)}") in type(part).__mro__:
            url = urlsplit(str(attribute_of(part, "url")))
            bare = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
            return {"library": library, "method": attribute_of(part, "method"), "url": bare}
    return None


def build_http(stored: object) -> object:
    """None if the program has not imported the library."""
    if not isinstance(stored, dict) or (library := stored.get("library")) not in _LIBRARIES:
        return None
    cls = loaded(f"{library}:{'Response' if 'status' in stored else _request_class(library)}")
    if cls is None:
        return None
    if "status" not in stored:
        if library != "requests":
            return untyped(cls)(stored["method"], stored["url"])
        request = untyped(cls)()
        vars(request).update(method=stored["method"], url=stored["url"], headers={})
        return request
    request, body = build_http(stored["request"]), stored["body"].encode(errors="surrogateescape")
    if library != "requests":
        return untyped(cls)(stored["status"], headers=stored["headers"], content=body, request=request)
    response = untyped(cls)()
    vars(response).update(
        status_code=stored["status"], _content=body, request=request, url=attribute_of(request, "url")
    )
    vars(response)["headers"].update(stored["headers"])
    return response


def credentials_of(errors: Iterable[BaseException]) -> dict[str, str]:
    """What may be a credential in these errors' requests, longest first, and what to store in its place.

    Clients quote whole URLs and bad headers in their messages, and a server may repeat a key that it refuses.
    """
    found: dict[str, str] = {}
    for error in errors:
        for holder in (error, *(attribute_of(error, name) for name in ("request", "response", "request_info"))):
            address, headers = str(attribute_of(holder, "url")), attribute_of(holder, "headers")
            with suppress(Exception):
                url = urlsplit(address)
                found |= dict.fromkeys({f"?{url.query}", f"{url.netloc.rpartition('@')[0]}@"} - {"?", "@"}, "")
                pairs = headers.items() if isinstance(headers, Mapping) else ()
                found |= dict.fromkeys(credentials_in(address, pairs), "***")
    return {text: found[text] for text in sorted(found, key=len, reverse=True)}


def masked(text: str, credentials: Mapping[str, str]) -> str:
    """`credentials` is what `credentials_of` gave."""
    for credential, replacement in credentials.items():
        if credential in text:
            text = text.replace(credential, replacement)
    return text


def _request_class(library: str) -> str:
    return "PreparedRequest" if library == "requests" else "Request"
