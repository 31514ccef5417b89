from collections.abc import Callable

from pausepoint._execution.operation import Operation


class Previews:
    """A preview is the part of a call's result that the function sees before the call has ended, as in a stream.

    If a pause or a crash loses that call, the next attempt may say something else. So nothing that outlasts the
    execution may follow from a preview until its call is journalled.
    """

    def __init__(self) -> None:
        self.are_lost = False
        """Whether a stop came while the function had seen one that was not journalled."""
        self._open: dict[Operation, Callable[[], None]] = {}
        self._waiting: list[tuple[set[Operation], Callable[[bool], None]]] = []

    def begin(self, call: Operation, cut_short: Callable[[], None]) -> None:
        """`cut_short` must end the call at once, with what the function has seen of it."""
        self._open[call] = cut_short

    def after_journalled(self, go_on: Callable[[bool], None]) -> None:
        """Calls it with True once every preview so far is journalled, or with False if one is lost.

        Later previews do not count, so that a function which is always reading something cannot hold it up for ever.
        """
        if self._open:
            self._waiting.append((set(self._open), go_on))
        else:
            go_on(not self.are_lost)

    def journalled(self, call: Operation) -> None:
        if self._open.pop(call, None) is None:
            return
        for calls, _ in self._waiting:
            calls.discard(call)
        ready = [go_on for calls, go_on in self._waiting if not calls]
        self._waiting = [waiting for waiting in self._waiting if waiting[0]]
        for go_on in ready:
            go_on(True)

    def cut_short(self) -> None:
        """The function has ended, and will read no more."""
        for cut_short in list(self._open.values()):
            cut_short()

    def lose(self) -> None:
        self.are_lost |= bool(self._open)
        self._open.clear()
        waiting, self._waiting = self._waiting, []
        for _, go_on in waiting:
            go_on(False)
