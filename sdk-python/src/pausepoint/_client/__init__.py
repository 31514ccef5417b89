"""The operator's commands, for programs. docs/python-client.md is the manual."""

from pausepoint._client.answers import Doubt, Hold, Run, RunStatus, RunSummary, StreamItem
from pausepoint._client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "Doubt", "Hold", "Run", "RunStatus", "RunSummary", "StreamItem"]
