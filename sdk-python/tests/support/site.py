import contextlib
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site:
    """An HTTP server that answers as `site.answer(visit)` says, and lists the requests that it got."""

    def __init__(self):
        self.visits = []
        self.answer = lambda visit: visit.send("ok")
        self._server = _Listener(("127.0.0.1", 0), _Visit)
        self._server.site = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512


class _Visit(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        # One handler serves all the requests of a connection.
        visit = Visit(self)
        self.server.site.visits.append(visit)
        visit.nth = self.server.site.visits.index(visit) + 1
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            self.server.site.answer(visit)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Visit:
    """The connection is dropped unless `end` is called."""

    def __init__(self, handler):
        self.path, self.headers = handler.path, handler.headers
        self.body = handler.rfile.read(int(handler.headers.get("content-length", 0)))
        self.has_hung_up = False
        self._handler = handler

    def begin(self, status=200, headers=None):
        self._handler.send_response(status)
        for name, value in {"transfer-encoding": "chunked", **(headers or {})}.items():
            self._handler.send_header(name, value)
        self._handler.end_headers()

    def write(self, piece):
        piece = piece.encode() if isinstance(piece, str) else piece
        self._handler.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

    def end(self):
        self.write("")
        self._handler.close_connection = False

    def send(self, body, status=200, headers=None):
        self.begin(status, headers)
        self.write(body)
        self.end()

    def await_hang_up(self):
        self.has_hung_up = bool(select.select([self._handler.connection], [], [], 60)[0])
