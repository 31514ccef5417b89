"""Reports the writing HTTP requests that one execution's code makes outside any operation."""

import threading
from collections.abc import Iterable
from typing import Protocol
from urllib.parse import urlsplit

from pausepoint._checks import check_text
from pausepoint._time import now
from pausepoint._wire import Note

_READING_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE")
_SPAN_EXPORT_PATHS = ("/v1/traces", "/v1/traces/ingest")
"""OpenTelemetry's, and the OpenAI Agents SDK's. The latter is on by default, and on the same host as the models."""
_MOST_REPORTS = 100
_REPORT_LEAK_EVERY_SECONDS = 1
"""Code may go on writing after the stop. That is reported repeatedly, so that a hold placed later learns of it too."""


class Watched(Protocol):
    @property
    def has_stopped(self) -> bool: ...

    def warn_if_unwinding(self, subject: str) -> None: ...

    def note(self, note: Note) -> None: ...


def checked_hosts(ignore_hosts: Iterable[str]) -> tuple[str, ...]:
    if isinstance(ignore_hosts, str) or not isinstance(ignore_hosts, Iterable):
        raise TypeError('ignore_hosts must be a list, such as ["logs.example.com"]')
    patterns = tuple(check_text("Each of ignore_hosts", host).lower() for host in ignore_hosts)
    if wrong := [pattern for pattern in patterns if "/" in pattern]:
        raise ValueError(f"Each of ignore_hosts must be a host, host:port or *.domain, not {wrong[0]!r}")
    return patterns


class WriteWatch:
    def __init__(self, execution: Watched, lock: threading.RLock, ignore_hosts: tuple[str, ...]) -> None:
        self._execution = execution
        self._lock = lock
        self._ignore_hosts = ignore_hosts
        self._reported_at: dict[tuple[str, str, bool], float] = {}

    def record(self, method: str, address: str) -> None:
        """Call it in the task or thread that sends the request. It takes the lock itself."""
        if method in _READING_METHODS:
            return
        url = urlsplit(address)
        host = url.netloc.rpartition("@")[2].lower()
        is_ignored = any(_matches(pattern, host, url.hostname or "") for pattern in self._ignore_hosts)
        if is_ignored or url.path.endswith(_SPAN_EXPORT_PATHS):
            return
        with self._lock:
            after_stop = self._execution.has_stopped
            if not after_stop:
                self._execution.warn_if_unwinding(f"send {method} {host}")
            if self._is_due((method, host, after_stop)):
                self._reported_at[method, host, after_stop] = now()
                note = {"type": "untracked_write", "method": method, "host": host, "afterStop": after_stop}
                self._execution.note(note)

    def _is_due(self, write: tuple[str, str, bool]) -> bool:
        *_, after_stop = write
        if write in self._reported_at:
            return after_stop and now() - self._reported_at[write] >= _REPORT_LEAK_EVERY_SECONDS
        # Each side of the stop has its own limit, so that earlier writes cannot hide a leak.
        return sum(is_leak == after_stop for *_, is_leak in self._reported_at) < _MOST_REPORTS


def _matches(pattern: str, host: str, hostname: str) -> bool:
    return hostname.endswith(pattern[1:]) if pattern.startswith("*.") else pattern in (host, hostname)
