"""Tracebacks for people to read."""

import os
from pathlib import Path
from traceback import TracebackException

_SDK_FOLDER = f"{Path(__file__).parents[1]}{os.sep}"


def traceback_of(error: BaseException) -> TracebackException:
    """Without the SDK's own frames, which would outnumber the agent's."""
    whole = TracebackException.from_exception(error)
    parts = [whole]
    for part in parts:
        part.stack[:] = [frame for frame in part.stack if not frame.filename.startswith(_SDK_FOLDER)]
        parts += filter(None, (part.__cause__, part.__context__, *(getattr(part, "exceptions", None) or ())))
    return whole
