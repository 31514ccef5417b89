import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator


@contextlib.contextmanager
def on_termination(stop: Callable[[], None]) -> Iterator[None]:
    """Has the first SIGTERM or SIGINT call `stop`, unless the program handles that signal itself.

    `stop` interrupts the main thread, wherever that is, so it must take no lock. A second signal ends the process, so
    that a person need not wait for a slow drain. KeyboardInterrupt would not, because Python then waits for threads.
    """
    pid = os.getpid()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in (signal.SIGTERM, signal.SIGINT) if is_main and _is_default(number)]
    previous = {number: signal.getsignal(number) for number in numbers}

    def handle(received: int, _: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        # A forked child inherits this handler, but has no worker to stop.
        if os.getpid() == pid:
            stop()
        else:
            signal.raise_signal(received)

    for number in numbers:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _is_default(number: signal.Signals) -> bool:
    handler = signal.getsignal(number)
    # From Python 3.11, `asyncio.run` puts a handler of its own on SIGINT.
    is_of_asyncio_run = getattr(getattr(handler, "func", None), "__module__", None) == "asyncio.runners"
    return handler in (signal.SIG_DFL, signal.default_int_handler) or is_of_asyncio_run
