import contextlib
import re
import socket
import threading
from urllib.parse import urlsplit


class BadNetwork:
    """A way to the server that can lose an answer, delay one, or go down. Patterns match a request's first line."""

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self._sockets = []
        self._faults = []
        self._requests = []
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_down = False
        self.refused = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self._requests)

    def lose_answer(self, pattern):
        """The next such request is carried out, and its connection is then closed."""
        self._faults.append((pattern, lambda: False))

    def delay_answer(self, pattern):
        """The next such request is carried out, and its answer waits until the returned function is called."""
        released = threading.Event()
        self._faults.append((pattern, lambda: released.wait(60)))
        return released.set

    def cut(self):
        while self._sockets:
            _close(self._sockets.pop())

    def go_down(self):
        self.is_down = True
        self.cut()

    def close(self):
        _close(self._listener)
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self.is_down:
                    self.refused += 1
                    _close(near)
                    continue
                far = socket.create_connection(self._target)
                self._sockets += [near, far]
                for end in (near, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._join(near, far)

    def _join(self, near, far):
        pending = []

        def on_request(data):
            if re.match(rb"[A-Z]+ /", data):
                line = data.split(b" HTTP/")[0].decode()
                self._requests.append(line)
                for fault in [fault for fault in self._faults if re.search(fault[0], line)][:1]:
                    self._faults.remove(fault)
                    pending.append(fault[1])
            return True

        def on_answer(_):
            return pending.pop()() if pending else True

        threading.Thread(target=_pass_on, args=(near, far, on_request), daemon=True).start()
        threading.Thread(target=_pass_on, args=(far, near, on_answer), daemon=True).start()


def _pass_on(source, target, may_pass):
    with contextlib.suppress(OSError):
        while (data := source.recv(65536)) and may_pass(data):
            target.sendall(data)
    _close(source)
    _close(target)


def _close(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
