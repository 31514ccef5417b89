"""Reads a model's token counts from the body of its response, as that arrives."""

import json

from pausepoint._execution.requests import Usage

# OpenAI's totals already include cached and reasoning tokens. Anthropic counts cached tokens apart, and Gemini does so
# for thoughts and for the results of its own tools.
_INPUT = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "promptTokenCount",
    "toolUsePromptTokenCount",
)
_OUTPUT = ("output_tokens", "candidatesTokenCount", "thoughtsTokenCount")


class UsageReader:
    def __init__(self, content_type: str) -> None:
        self._has_events = "text/event-stream" in content_type
        self._is_json = "json" in content_type
        self._unread = bytearray()
        self._counts: dict[str, int] = {}

    def add(self, piece: bytes) -> None:
        if self._has_events or self._is_json:
            self._unread += piece
        if self._has_events and b"\n" in piece:
            *lines, self._unread = self._unread.split(b"\n")
            for line in lines:
                self._read(line)

    def finish(self) -> Usage | None:
        self._read(self._unread)
        # Some servers of the chat completions format give both sets of names, which must not be added together.
        given = self._counts.get("prompt_tokens", self._sum(_INPUT))
        made = self._counts.get("completion_tokens", self._sum(_OUTPUT))
        return None if given is None and made is None else Usage(input_tokens=given, output_tokens=made)

    def _read(self, text: bytearray) -> None:
        """A stream's counts are running totals, so a later one replaces an earlier one."""
        if b'"usage' not in text:
            return
        try:
            parsed = json.loads(text.removeprefix(b"data:"))
        except (ValueError, RecursionError):
            return
        # Gemini streams a JSON array unless it is asked for events.
        for message in parsed if isinstance(parsed, list) else [parsed]:
            # Anthropic's first event has a `message`, and the last one of OpenAI's Responses API has a `response`.
            inner = _part(message, "message") or _part(message, "response")
            counts = _part(message, "usage") or _part(message, "usageMetadata") or _part(inner, "usage")
            self._counts |= {name: count for name, count in counts.items() if type(count) is int}

    def _sum(self, names: tuple[str, ...]) -> int | None:
        counts = [self._counts[name] for name in names if name in self._counts]
        return sum(counts) if counts else None


def _part(message: object, name: str) -> dict[str, object]:
    part = message.get(name) if isinstance(message, dict) else None
    return part if isinstance(part, dict) else {}
