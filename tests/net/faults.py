"""Answers that go wrong for a while, and a host that limits requests."""

import io
import itertools
import socket
import socketserver
import struct
import threading
import time
from collections import deque

from PIL import Image

from tests.support.web import Answer

RESET, HOLD = "reset", "hold"


def picture(**headers):
    file = io.BytesIO()
    Image.new("RGB", (40, 40), "red").save(file, "png", compress_level=0)
    return Answer(file.getvalue(), kind="image/png", headers=headers)


def in_turn(*answers):
    """The last one stands."""
    coming = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda: next(coming)


def cut(answer):
    """Half of it, under the length of the whole."""
    body = answer.body.encode() if isinstance(answer.body, str) else answer.body
    headers = {"Content-Length": len(body), "Connection": "close"}
    return Answer(body[: len(body) // 2], kind=answer.kind, headers=headers)


class Limiter:
    """Gives so many pictures in any second."""

    def __init__(self, per_second, status=429, headers=None):
        self._given = deque([-1.0] * per_second, per_second)
        self._lock = threading.Lock()
        self._refusal = Answer("Slow down", status, headers=headers or {})
        self.refused = 0

    def __call__(self):
        with self._lock:
            if time.monotonic() - self._given[0] < 1:
                self.refused += 1
                return self._refusal
            self._given.append(time.monotonic())
        return picture()


class RawSite(socketserver.ThreadingTCPServer):
    """`answers[path]` gives the bytes to send, and RESET, HOLD or None for what follows them."""

    daemon_threads = True

    def __init__(self, answers):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.answers = answers

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_address[1]}{path}"

    def finish_request(self, request, client_address):
        if not (words := request.recv(65536).split()):
            return
        answer = self.answers.get(words[1].decode(), (b"HTTP/1.0 404 Not Found\r\n\r\n", None))
        data, ending = answer() if callable(answer) else answer
        request.sendall(data)
        if ending == HOLD:
            request.recv(1)
        elif ending == RESET:
            time.sleep(0.2)  # or the reset could overtake the data
            request.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            request.close()
