"""A real HTTP server on loopback, driven by one function."""

import json
import socket
import struct
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    arrived: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, text (HTML), a dict or list (JSON), or an iterator of bytes that is sent piece by piece."""

    body: bytes | str | dict | list | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


RESET = Reply(status=0)


class Loopback:
    """`with Loopback(handle) as server:` serves `handle(request) -> Reply` at `server.url`."""

    def __init__(self, handle=None):
        if handle:
            self.handle = handle
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        socket.create_connection(("127.0.0.1", self.port)).close()  # wakes the thread, so that it need not poll
        self._thread.join()
        self._server.server_close()

    def _accept(self):
        while not self.closing.is_set():
            self._server.handle_request()

    def pause(self, seconds):
        """Sleep in a handler, but no longer than the server lives."""
        self.closing.wait(seconds)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except OSError:
            self.close_connection = True

    def _serve(self):
        length = int(self.headers.get("Content-Length", 0))
        request = Request(self.command, self.path, self.headers, self.rfile.read(length))
        owner = self.server.owner
        if len(request.body) < length or owner.closing.is_set():
            return self._reset()
        owner.requests.append(request)
        reply = owner.handle(request)
        return self._reset() if reply is RESET else self._send(reply)

    def _reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        self.close_connection = True

    def _send(self, reply):
        body, headers = reply.body, {}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        elif isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/html; charset=utf-8"}
        whole = isinstance(body, bytes)
        headers |= {"Content-Length": len(body)} if whole else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in [body] if whole else body:
            if self.server.owner.closing.is_set():
                break
            self.wfile.write(piece)

    do_GET = do_POST = do_CONNECT = _serve

    def log_message(self, *_):
        pass
