"""Notices a forgotten `await`.

Frameworks must see a real `async def`, and calling one runs none of its code. So the first chance is when CPython drops
a coroutine that never started, and calls a function of the `warnings` module, whatever the filters are. We wrap that.
"""

import functools
import warnings
from collections.abc import Callable, Mapping
from types import CoroutineType

from pausepoint._execution.scope import SCOPE
from pausepoint._finalizing import is_in_finalizer, watch_collections

_HOOK = "_warn_unawaited_coroutine"

Describe = Callable[[Mapping[str, object]], str | None]

_watched: dict[object, Describe] = {}


def must_be_awaited(function: object, describe: Describe) -> None:
    """`describe` takes a dropped coroutine's variables. It names what was lost, or gives None if nothing was."""
    _watched[getattr(function, "__code__", None)] = describe


@functools.cache
def follow_unawaited() -> None:
    original = getattr(warnings, _HOOK, None)
    if original is None:
        return

    def dropped(coroutine: "CoroutineType[object, object, object]") -> None:
        scope, describe, frame = SCOPE.get(), _watched.get(coroutine.cr_code), coroutine.cr_frame
        # In a collection, the present scope says nothing of the coroutine's.
        is_ours = not is_in_finalizer()
        if is_ours and scope and scope.lost and describe and frame and (what := describe(frame.f_locals)):
            scope.lost.never_awaited(what)
        original(coroutine)

    watch_collections()
    setattr(warnings, _HOOK, dropped)
