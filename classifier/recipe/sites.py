"""Serving folders of saved websites, each as its own host, cut off from the internet."""

import contextlib
import functools
import os
import random
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from classifier.recipe.damage import DAMAGES


def seal_network() -> None:
    """Start this program again with only loopback: saved pages name real hosts."""
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return
    unshare = ["unshare", "--net"] + ["--map-root-user"] * (os.geteuid() != 0)
    inner = ["sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, *sys.orig_argv[1:]]
    os.execvp("unshare", [*unshare, *inner])


class _Files(SimpleHTTPRequestHandler):
    """`?damage=NAME` after a page's path serves a broken copy of it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        damage = parse_qs(urlsplit(self.path).query).get("damage")
        if not damage:
            return super().do_GET()
        page = Path(self.translate_path(self.path))
        rng = random.Random(f"{page.relative_to(Path(self.directory).parent)} {damage}")
        body = page.read_bytes() + DAMAGES[damage[0]](rng).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request: Any, client_address: Any) -> None:
        pass  # browsers drop connections all the time


@contextlib.contextmanager
def serving(folders: Iterable[Path], port: int = 8600) -> Iterator[dict[str, str]]:
    """Yields each folder's origin, by the folder's name."""
    origins = {}
    with contextlib.ExitStack() as stack:
        for n, folder in enumerate(folders):
            address = f"127.0.{1 + n // 250}.{1 + n % 250}"
            handler = functools.partial(_Files, directory=str(folder))
            server = stack.enter_context(_Server((address, port), handler))
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(server.shutdown)
            origins[folder.name] = f"http://{address}:{port}"
        yield origins
