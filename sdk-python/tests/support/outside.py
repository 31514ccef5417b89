import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from .wait import async_wait_for, wait_for


class Outside:
    """An HTTP server that stands for the systems that agents call.

    Tests count effects here, never in Pausepoint's own tables, and set an agent's pace by when they let a request be
    answered. A GET or POST of `/hit/NAME?key=KEY` is counted, and answered with the JSON "NAME done".
    `/seen/NAME?key=KEY` says whether there was such a request.
    """

    def __init__(self):
        self._hits = []
        self._stalls = {}
        self._resets = set()
        self._errors = set()
        self._server = _Listener(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def names(self):
        return [name for name, _ in self._hits]

    def keys(self, name):
        return [key for hit, key in self._hits if hit == name]

    def count(self, name):
        return len(self.keys(name))

    def reached(self, name, times=1):
        wait_for(f"{name} to arrive {times} times", lambda: self.count(name) >= times)

    async def async_reached(self, name, times=1):
        await async_wait_for(f"{name} to arrive {times} times", lambda: self.count(name) >= times)

    def stall(self, name):
        """Requests of this name are accepted and counted, but not answered until the returned function is called."""
        answered = threading.Event()
        self._stalls.setdefault(name, []).append(answered)
        return answered.set

    def reset_once(self, name):
        """The next request of this name is counted, and then its connection is closed with no answer."""
        self._resets.add(name)

    def fail(self, name):
        """Requests of this name get a 500 until the returned function is called."""
        self._errors.add(name)
        return lambda: self._errors.discard(name)

    def close(self):
        for stalls in self._stalls.values():
            for answered in stalls:
                answered.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, route, name, key):
        if route == "seen":
            return 500 if "seen" in self._errors else 200, (name, key) in self._hits
        # The stall is chosen before the request is counted, so one that a test sets on seeing it is for the next.
        stalls = self._stalls.get(name, [])[-1:]
        self._hits.append((name, key))
        for answered in stalls:
            answered.wait()
        if name in self._resets:
            self._resets.discard(name)
            raise ConnectionResetError
        return 500 if name in self._errors else 200, f"{name} done"


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        url = urlsplit(self.path)
        _, route, name = map(unquote, url.path.split("/"))
        # A caller that was paused has hung up.
        with contextlib.suppress(ConnectionError):
            status, value = self.server.answer(route, name, parse_qs(url.query).get("key", [None])[0])
            body = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
