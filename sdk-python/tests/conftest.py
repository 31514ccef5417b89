import os
import secrets
from contextlib import closing

import pytest

from pausepoint import Worker
from support import Api, Outside, start_server
from support.bad_network import BadNetwork
from support.offline import stay_offline
from support.site import Site
from support.skips import NoneSkippedTwice

stay_offline()


def pytest_configure(config):
    if os.environ.get("CI"):
        config.pluginmanager.register(NoneSkippedTwice())


@pytest.fixture(scope="session")
def server():
    """One real server for all the tests, so a test pauses only its own runs or its own agent."""
    with start_server() as started:
        yield started


@pytest.fixture(scope="session")
def api(server):
    api = Api(server)
    with api.http:
        yield api


@pytest.fixture
def agent_name():
    """No other test's worker takes the runs of an agent with this name, or with one that begins with it."""
    return f"a{secrets.token_hex(4)}"


@pytest.fixture
def network(server):
    with closing(BadNetwork(server.url)) as started:
        yield started


@pytest.fixture
def outside():
    with closing(Outside()) as started:
        yield started


@pytest.fixture
def site():
    with closing(Site()) as started:
        yield started


@pytest.fixture
async def work(server):
    """`await work(agent, …)` starts a worker on the test's own event loop."""
    workers = []

    async def start(*agents, **options):
        workers.append(Worker(agents, url=server.url, token=server.token, **options))
        await workers[-1].start()
        return workers[-1]

    yield start
    for worker in workers:
        await worker.stop(timeout=1)
