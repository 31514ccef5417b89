"""What the tests share. conftest.py makes fixtures of it."""

from .api import Api
from .outside import Outside
from .server import Server, start_server
from .wait import async_wait_for, wait_for

__all__ = ["Api", "Outside", "Server", "async_wait_for", "start_server", "wait_for"]
