"""Serving folders of saved websites, each as its own host, cut off from the internet."""

import contextlib
import functools
import os
import random
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from classifier.recipe import designs
from classifier.recipe.alterations import MISLEADING_TITLES, altered, paragraphs

_POLL_SECONDS = 0.5

Listener = Callable[[str, str], object]
"""Called with each request's host and path, before it is answered."""


def seal_network() -> None:
    """Restart this program in a loopback-only network: saved pages name real hosts."""
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return
    unshare = ["unshare", "--net"] + ["--map-root-user"] * (os.geteuid() != 0)
    inner = ["sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, *sys.orig_argv[1:]]
    os.execvp("unshare", [*unshare, *inner])


class _Files(SimpleHTTPRequestHandler):
    """Serves files. With a query from `plan.py`, serves a page constructed from the file."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, *args: Any, on_request: Listener | None, **options: Any) -> None:
        self._on_request = on_request
        super().__init__(*args, **options)

    def do_GET(self) -> None:
        if self._on_request:
            self._on_request(self.headers["Host"], self.path)
        query = dict(parse_qsl(urlsplit(self.path).query))
        if not query.keys() & {"alter", "design"}:
            return super().do_GET()
        rng = random.Random(f"{Path(self.directory).name} {self.path}")
        body = _made(Path(self.translate_path(self.path)).read_bytes(), query, rng)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _made(page: bytes, query: dict[str, str], rng: random.Random) -> bytes:
    if "alter" in query:
        return altered(page, query["alter"], rng)
    if "junk" in query:
        title, content = designs.junk(query["junk"], rng)
    elif "default" in query:
        title, content = designs.server_default(rng)
    else:
        texts = paragraphs(page)
        title = rng.choice(MISLEADING_TITLES) if rng.random() < 0.4 else texts[0][:40]
        content = designs.article(title, texts, rng)
    return designs.page(int(query["design"]), title, content).encode()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request: Any, client_address: Any) -> None:
        pass  # browsers drop connections all the time


@contextlib.contextmanager
def serving(
    folders: Iterable[Path], port: int = 8600, on_request: Listener | None = None
) -> Iterator[dict[str, str]]:
    """Yields each folder's origin, by the folder's name."""
    origins = {}
    servers: list[_Server] = []
    with contextlib.ExitStack() as stack, contextlib.ExitStack() as before_closing:
        before_closing.callback(_stop, servers)
        for n, folder in enumerate(folders):
            address = f"127.0.{1 + n // 250}.{1 + n % 250}"
            handler = functools.partial(_Files, directory=str(folder), on_request=on_request)
            server = stack.enter_context(_Server((address, port), handler))
            threading.Thread(
                target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True
            ).start()
            servers.append(server)
            origins[folder.name] = f"http://{address}:{port}"
        yield origins


def _stop(servers: list[_Server]) -> None:
    """Stop the servers in parallel, since each waits for its next poll."""
    with ThreadPoolExecutor(max(1, len(servers))) as threads:
        list(threads.map(_Server.shutdown, servers))
