import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def on_termination(stop: Callable[[], None]) -> Iterator[None]:
    """Has the first SIGTERM or SIGINT call `stop`, unless the program handles that signal itself.

    A second signal does what it would have done, so that a person can still end a process whose drain is slow.
    """
    loop = asyncio.get_running_loop()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in (signal.SIGTERM, signal.SIGINT) if is_main and _is_default(number)]
    previous = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def handle(*_: object) -> None:
        restore()
        loop.call_soon_threadsafe(stop)

    for number in numbers:
        signal.signal(number, handle)
    try:
        yield
    finally:
        restore()


def _is_default(number: signal.Signals) -> bool:
    handler = signal.getsignal(number)
    # From Python 3.11, `asyncio.run` puts a handler of its own on SIGINT.
    is_of_asyncio_run = getattr(getattr(handler, "func", None), "__module__", None) == "asyncio.runners"
    return handler in (signal.SIG_DFL, signal.default_int_handler) or is_of_asyncio_run
