"""Tells what a finalizer does from what the program does, as when the garbage collector closes a dropped stream.

That happens on any thread, in the midst of any run's code and under any lock, so a wait there could be for the very
thread that waits. And once the interpreter is exiting, no other thread runs.
"""

import gc
import sys
import threading

_collecting_thread: int | None = None


def is_in_finalizer() -> bool:
    return _collecting_thread == threading.get_ident() or sys.is_finalizing()


def watch_collections() -> None:
    if _on_collection not in gc.callbacks:
        gc.callbacks.append(_on_collection)


def _on_collection(phase: str, _: object) -> None:
    global _collecting_thread
    _collecting_thread = threading.get_ident() if phase == "start" else None
