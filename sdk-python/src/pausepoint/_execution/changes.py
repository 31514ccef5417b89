import threading
from collections.abc import Callable

from pausepoint._execution.callers import LoopCaller
from pausepoint._execution.promise import Promise


class Changes:
    """Lets an execution's own task wait for a condition, and be woken only when that holds."""

    def __init__(self, lock: threading.RLock, loop: LoopCaller) -> None:
        self._lock = lock
        self._loop = loop
        self._awaited: tuple[Callable[[], object], Promise[None]] | None = None

    async def until(self, condition: Callable[[], object]) -> None:
        while True:
            with self._lock:
                if condition():
                    return
                holds = Promise[None]()
                self._awaited = (condition, holds)
            await self._loop.wait(holds)

    def notify(self) -> None:
        if self._awaited and self._awaited[0]():
            holds = self._awaited[1]
            self._awaited = None
            holds.resolve(None)
