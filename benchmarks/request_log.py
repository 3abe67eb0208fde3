"""A relay in front of a server that notes every request, and what in such a log is forbidden."""

import contextlib
import http.client
import socket
import socketserver
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote_plus

from benchmarks.apps.base import HOST

_SHORTEST_TEXT = 4


@contextlib.contextmanager
def logging_relay(port: int, server_port: int, log: Path) -> Iterator[None]:
    """Each line of the log is a request's method, its target and its body."""

    class Relay(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with contextlib.suppress(OSError), socket.create_connection((HOST, server_port)) as to:
                threading.Thread(target=_pass_on, args=(to, self.connection), daemon=True).start()
                while line := self.rfile.readline():
                    headers = http.client.parse_headers(self.rfile)
                    body = self.rfile.read(int(headers.get("Content-Length", 0)))
                    file.write(b" ".join([*line.split()[:2], *body.split()]) + b"\n")
                    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
                    to.sendall(line + head.encode("latin-1") + b"\r\n" + body)
                to.shutdown(socket.SHUT_RDWR)

    with log.open("ab", buffering=0) as file, _Server((HOST, port), Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def faults_in(log: Path, typed: Iterable[str], links: Iterable[str]) -> Counter[str]:
    """The requests that are not GET or that hold typed text.

    A search may use a word that the site's own `links` have, so that counts only after the path.
    """
    texts = {text.casefold() for text in typed if len(text) >= _SHORTEST_TEXT}
    linked = unquote_plus(" ".join(links)).casefold()
    of_site, faults = {text for text in texts if text in linked}, Counter[str]()
    for line, count in Counter(log.read_text("utf-8", "replace").splitlines()).items():
        method, target, body = [*line.split(" ", 2), "", ""][:3]
        path, _, query = target.partition("?")
        where, what = (unquote_plus(part).casefold() for part in (path, f"{query} {body}"))
        if method != "GET":
            faults[f"{method} {path}"] += count
        for text in texts:
            if text in what or (text in where and text not in of_site):
                faults[f"{text!r} in {method} {target[:120]}"] += count
    return faults


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128


def _pass_on(source: socket.socket, target: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)
