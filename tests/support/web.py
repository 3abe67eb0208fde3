"""Real web servers on loopback."""

import contextlib
import re
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[2]
BAKERY = ROOT / "examples" / "sites" / "bakery"


@dataclass
class Answer:
    body: str | bytes | Iterable[bytes] = ""
    status: int = 200
    kind: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


def redirect(to, status=302):
    return Answer(status=status, headers={"Location": to})


def rich_page(*links, styled=True):
    """The example bakery's front page, with these links in place of its own."""
    html = re.sub(r'(<a [^>]*href=")[^"]*', r"\1#", (BAKERY / "index.html").read_text())
    style = f"<style>{(BAKERY / 'style.css').read_text()}</style>" if styled else ""
    anchors = " ".join(f'<a href="{link}">More</a>' for link in links)
    return (
        html.replace('<link rel="stylesheet" href="style.css">', style)
        .replace("loaf.svg", "/loaf.svg")
        .replace("</footer>", f"{anchors}</footer>")
    )


class Site:
    """`site[path]` takes HTML, an Answer, or a function that returns either."""

    def __init__(self, address="127.0.0.1", port=0, tls=None):
        self.answers = {
            "/loaf.svg": Answer((BAKERY / "loaf.svg").read_text(), kind="image/svg+xml")
        }
        self.log = []
        self.requests = []
        self.agents = set()
        self.closing = threading.Event()
        self.is_gone = False
        self._server = _Server((address, port), _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.site = self
        self.port = self._server.server_port
        self.host = f"{address}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        self.is_gone = True

    def __setitem__(self, path, answer):
        self.answers[path] = answer

    def url(self, path="/"):
        return f"http://{self.host}{path}"

    def headers_of(self, path):
        """Of the last request for it, in lower case, and its body."""
        return [headers for asked, headers in self.requests if asked == path][-1]

    def hits(self, path):
        return sum(asked == path for asked, _ in self.log)


@contextlib.contextmanager
def several_sites(*names):
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(Site()) for name in names}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *args):
        pass  # browsers drop connections all the time


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Like a real server, refuse a TLS greeting at once and not after waiting for a newline.
        if self.rfile.peek(1)[:1] == b"\x16":
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def do_GET(self):
        site = self.server.site
        if site.is_gone:  # its open connections must not outlive it
            self.close_connection = True
            return
        site.log.append((self.path, time.monotonic()))
        sent = {name.lower(): value for name, value in self.headers.items()}
        sent["body"] = self.rfile.read(int(sent.get("content-length", 0))).decode()
        site.requests.append((self.path, sent))
        site.agents.add(self.headers["User-Agent"])
        answer = site.answers.get(self.path, Answer("Not found", 404))
        answer = answer() if callable(answer) else answer
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        site.closing.wait(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        self.send_response(answer.status)
        length = len(body) if isinstance(body, bytes) else None
        headers = {"Content-Type": answer.kind, "Content-Length": length, **answer.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        for part in [body] if isinstance(body, bytes) else body:
            self.wfile.write(part)

    do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET  # noqa: N815

    def log_message(self, *args):
        pass
