import threading
from collections.abc import Callable
from typing import Generic, TypeVar

_Value = TypeVar("_Value")
_lock = threading.RLock()


class Promise(Generic[_Value]):
    """A value that any thread may give once. A `Caller` waits for it.

    Unlike a future it cannot be cancelled, so whatever it stands for goes on when its waiter gives up.
    """

    __slots__ = ("_callbacks", "is_done", "value")
    value: _Value

    def __init__(self) -> None:
        self.is_done = False
        self._callbacks: list[Callable[[], None]] = []

    def resolve(self, value: _Value) -> None:
        with _lock:
            if self.is_done:
                return
            self.value = value
            self.is_done = True
            callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            callback()

    def then(self, callback: Callable[[], None]) -> None:
        with _lock:
            if not self.is_done:
                self._callbacks.append(callback)
                return
        callback()
