"""What a request asks, by which a replay knows it."""

import hashlib
import json
import re
from collections.abc import Callable

import httpx

from pausepoint._credentials import without_credentials
from pausepoint._execution.keys import hash_of
from pausepoint._limits import KEY_LENGTH

Identity = Callable[[str, str, str], object]
"""Takes a request's method, URL and body."""

OPERATION_NAME = "http"


def hash_of_request(request: httpx.Request, identity: Identity | None) -> str:
    """Paused runs hold these hashes, so the formula may never change."""
    url, body = without_credentials(str(request.url)), request.content
    # A form's boundary is random.
    if form := re.match(r'multipart/.*\bboundary="?([^";]+)', request.headers.get("content-type", ""), re.IGNORECASE):
        body = body.replace(f"--{form[1]}".encode(), b"--")
    if identity:
        return hash_of("call", OPERATION_NAME, identity(request.method, url, body.decode(errors="backslashreplace")))
    return hash_of("call", OPERATION_NAME, [request.method, url, hashlib.sha256(body).hexdigest()])


def model_of(request: httpx.Request) -> str | None:
    """Gemini's format names the model in the path, and the others do so in the body."""
    try:
        model = json.loads(request.content)["model"]
    except (ValueError, LookupError, TypeError, RecursionError):
        in_path = re.search(r"/models/([^/:]+):", request.url.path)
        model = in_path and in_path[1]
    return model if isinstance(model, str) and model.isprintable() and 0 < len(model.encode()) <= KEY_LENGTH else None


def label_of(request: httpx.Request) -> str:
    """A path is never shown, because some services put a credential in it."""
    return f"{request.method} {request.url.netloc.decode()}"[:KEY_LENGTH]
