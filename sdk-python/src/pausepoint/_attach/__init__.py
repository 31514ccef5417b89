"""Puts an existing process's effects behind the gate, with no worker. docs/attached-agents.md is the manual."""

from pausepoint._attach.attachment import attach

__all__ = ["attach"]
