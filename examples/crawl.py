"""Serve the example sites on loopback and crawl them. Arguments go on to `scrapy crawl`."""

import contextlib
import functools
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SITES = Path(__file__).with_name("sites")
FIRST_PORT = 8401


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def serving(folder: Path, port: int) -> Iterator[str]:
    handler = functools.partial(_QuietFiles, directory=str(folder))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError:  # the usual port lets a second run resume, but any will do
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def main() -> int:
    with contextlib.ExitStack() as stack:
        sites = enumerate(sorted(SITES.iterdir()), FIRST_PORT)
        urls = [stack.enter_context(serving(folder, port)) for port, folder in sites]
        seeds = Path(stack.enter_context(tempfile.TemporaryDirectory()), "sites.csv")
        seeds.write_text("\n".join(["url", *urls]))
        crawl = [sys.executable, "-m", "scrapy", "crawl", "dom", "-a", f"csv={seeds}"]
        return subprocess.call([*crawl, "-s", "STORE_URI=example-dataset", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
