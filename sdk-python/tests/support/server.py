import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    """An admin's."""

    @property
    def env(self):
        """The settings for a Python process that is to use this server, and the SDK from today's source."""
        return {
            **os.environ,
            "PAUSEPOINT_URL": self.url,
            "PAUSEPOINT_TOKEN": self.token,
            "PYTHONPATH": str(CHECKOUT / "sdk-python/src"),
            "PYTHONUNBUFFERED": "1",
        }


@contextmanager
def start_server(**settings):
    """Runs `pausepoint serve` on a database of its own: a throwaway PostgreSQL, or without one the embedded."""
    with subprocess.Popen(
        ["node", "--import", "tsx", "test/support/serve-for-pytest.ts", json.dumps(settings)],
        cwd=CHECKOUT,
        env={**os.environ, "PAUSEPOINT_TEST_ECONOMIES": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        line = process.stdout.readline()
        if not line:
            raise RuntimeError("The server did not start. The reason is on standard error.")
        yield Server(**json.loads(line))
