"""Where the server is, and what its refusals mean. The worker, the client and `attach` all start here."""

import os
import re
from dataclasses import dataclass, field

import httpx

from pausepoint._errors import PausepointError

_PROJECT_HEADER = "pausepoint-project"
_DEFAULT_PROJECT = "default"

# A Node server closes an idle connection after 5 s. Closing ours sooner means that no request goes out on a
# connection that the server is closing.
_POOL = httpx.Limits(max_connections=None, keepalive_expiry=4)
_SILENCE_SECONDS = 15


@dataclass(frozen=True)
class Server:
    url: str
    """Without credentials or a closing slash, so it is fit for messages."""
    token: str = field(repr=False)
    project: str | None

    @staticmethod
    def resolve(url: str | None, token: str | None, project: str | None) -> "Server":
        """Takes whatever is not given from PAUSEPOINT_URL, PAUSEPOINT_TOKEN and PAUSEPOINT_PROJECT."""
        return Server(
            _checked_url((os.environ.get("PAUSEPOINT_URL") or "http://127.0.0.1:3000") if url is None else url),
            _checked_token(os.environ.get("PAUSEPOINT_TOKEN", "") if token is None else token),
            _checked_project((os.environ.get("PAUSEPOINT_PROJECT") or None) if project is None else project),
        )

    def client(self) -> httpx.Client:
        """Its paths are relative to /api/v1."""
        return httpx.Client(base_url=self._base_url, headers=self._headers, limits=_POOL, timeout=_SILENCE_SECONDS)

    def async_client(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(base_url=self._base_url, headers=self._headers, limits=_POOL, timeout=_SILENCE_SECONDS)

    def unreachable(self, cause: Exception) -> PausepointError:
        why = str(cause) or type(cause).__name__
        message = f"Cannot reach Pausepoint at {self.url} ({why}). Check the URL, and that it is running."
        return PausepointError("unreachable", message)

    def bad_answer(self, status: int) -> PausepointError:
        message = f"{self.url} answered HTTP {status}, and not as a Pausepoint server does. Check the URL."
        return PausepointError("bad_answer", message, status=status)

    def answer(self, response: httpx.Response) -> object:
        """The JSON of a response that has been read. A refusal is raised."""
        try:
            body = response.json() if response.content else None
            if response.is_success:
                return body
            code, message = body["error"]["code"], body["error"]["message"]  # type: ignore[index]
        except (ValueError, LookupError, TypeError):
            raise self.bad_answer(response.status_code) from None
        # The API never asks a token's holder for an Origin, so the URL has a path that leads to the dashboard's pages.
        if code == "forbidden" and str(message).startswith("Origin:"):
            advice = "Check the URL: it must be the server's address, without the path of a page"
            raise PausepointError(
                "bad_answer", f"{self.url} is not Pausepoint's API. {advice}.", status=response.status_code
            )
        if response.status_code != httpx.codes.UNAUTHORIZED:
            raise PausepointError(code, message, status=response.status_code)
        if self._guard and _PROJECT_HEADER not in response.headers:
            code = "no_projects"
            message = (
                f'cannot act in the project "{self.project}". It is of version 0.1.0, which has no projects, '
                "or a proxy drops the header Pausepoint-Project."
            )
        else:
            message = (
                "refused the token. It is wrong, has expired or has been revoked. Check `token` or PAUSEPOINT_TOKEN."
            )
        raise PausepointError(code, f"Pausepoint at {self.url} {message}", status=response.status_code)

    @property
    def _base_url(self) -> str:
        return f"{self.url}/api/v1"

    @property
    def _guard(self) -> str:
        """Makes a server that has no projects refuse the token, where it would otherwise act on its own fleet."""
        return "" if self.project in (None, _DEFAULT_PROJECT) else f"{self.project}~"

    @property
    def _headers(self) -> dict[str, str]:
        project = {} if self.project is None else {_PROJECT_HEADER: self.project}
        return {"authorization": f"Bearer {self._guard}{self.token}", **project}


def is_transient(error: PausepointError) -> bool:
    """Whether the same request may succeed if it is sent again later."""
    return error.code == "unreachable" or (error.status or 0) >= 500 or error.status in (408, 429)


def _checked_url(address: str) -> str:
    try:
        url = httpx.URL(address.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        # The address is not quoted, because it may hold a password.
        raise ValueError("`url` or PAUSEPOINT_URL must be an http or https address, such as http://127.0.0.1:3000")
    return str(url.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")


def _checked_token(token: str) -> str:
    if not token.strip():
        raise ValueError("No token: pass `token`, or set PAUSEPOINT_TOKEN")
    if not re.fullmatch(r"[\x21-\x7e]+", token.strip()):
        raise ValueError("The token has a space or another character that no token has")
    return token.strip()


def _checked_project(project: str | None) -> str | None:
    # An empty name is refused. It is probably an unset variable, and the token's own project may be the wrong one.
    if project is not None and not re.fullmatch(r"[\w-]+", project.strip(), re.ASCII):
        raise ValueError(f"project must be a name of letters, digits, - or _, not {project!r}")
    return project and project.strip().lower()
