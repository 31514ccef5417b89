import asyncio
import inspect
import time


def _rests(what, timeout):
    """Most probes are requests, which take processor time from the work that they wait for, so the polls slow down."""
    started = time.monotonic()
    while (waited := time.monotonic() - started) < timeout:
        yield min(0.025 + waited / 3, 0.2)
    raise TimeoutError(f"Gave up waiting for {what}")


def wait_for(what, probe, timeout=60):
    """Polls until `probe` gives something truthy, and gives that. A probe that raises fails the wait at once."""
    rests = _rests(what, timeout)
    while not (value := probe()):
        time.sleep(next(rests))
    return value


async def async_wait_for(what, probe, timeout=60):
    """The same, while the event loop goes on. The probe may be plain or async."""
    rests = _rests(what, timeout)
    while True:
        value = probe()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        await asyncio.sleep(next(rests))
