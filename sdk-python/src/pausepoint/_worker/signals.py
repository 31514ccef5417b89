import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def on_termination(stop: Callable[[], None]) -> Iterator[None]:
    """Has the first SIGTERM or SIGINT call `stop`, unless the program handles that signal itself.

    `stop` interrupts the main thread, wherever that is, so it must take no lock. A second signal ends the process, so
    that a person need not wait for a slow drain. KeyboardInterrupt would not, because Python then waits for threads.
    """
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in (signal.SIGTERM, signal.SIGINT) if is_main and _is_default(number)]
    previous = {number: signal.getsignal(number) for number in numbers}

    def handle(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        stop()

    def restore() -> None:
        while previous:
            signal.signal(*previous.popitem())

    for number in numbers:
        signal.signal(number, handle)
    if numbers and sys.platform != "win32":
        # A forked child has no worker to stop, so it would ignore the signal.
        os.register_at_fork(after_in_child=restore)
    try:
        yield
    finally:
        restore()


def _is_default(number: signal.Signals) -> bool:
    handler = signal.getsignal(number)
    # From Python 3.11, `asyncio.run` puts a handler of its own on SIGINT.
    is_of_asyncio_run = getattr(getattr(handler, "func", None), "__module__", None) == "asyncio.runners"
    return handler in (signal.SIG_DFL, signal.default_int_handler) or is_of_asyncio_run
