"""What an application must provide, and the plumbing that they share."""

import abc
import contextlib
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.apps import kinds
from benchmarks.support import is_listening, wait_until

HERE = Path(__file__).parent
HOST = "127.0.0.1"
USER = "mara"
PASSWORD = "only-for-benchmarks-7"

Command = Sequence[str | Path]
StorageState = dict[str, Any]


class AppError(Exception):
    """An application could not be installed or started."""


class App(abc.ABC):
    name: ClassVar[str]
    start: ClassVar[str] = "/"

    def __init__(self, folder: Path, source: Path | None) -> None:
        self.folder = folder
        self.source = source
        self.programs = folder / "programs"
        self.data = folder / "data"
        self.front = 0
        """The port that its own links name, if not the one that it listens on."""

    @abc.abstractmethod
    def install(self) -> None:
        """Creates `programs`, which all copies share."""

    @abc.abstractmethod
    def fill(self) -> None:
        """Creates `data`, without a network."""

    @contextlib.contextmanager
    def serve(self, data: Path, port: int) -> Iterator[str]:
        """Serves a copy of `data`, as plain files unless overridden, and gives its origin."""
        port = unused_port(port)
        command = [sys.executable, "-m", "http.server", "--bind", HOST, str(port)]
        with server(command, port, cwd=data) as origin:
            yield origin

    def sign_in(self, origin: str) -> StorageState | None:
        return None

    @classmethod
    def kind_of(cls, url: str) -> str | None:
        return kinds.kind_of(cls.name, url)

    def screens(self) -> list[str]:
        return kinds.examples(self.name)


def run(command: Command, **options: Any) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, **options)
    except OSError as error:
        raise AppError(f"cannot run {command[0]}: {error}") from error
    if done.returncode:
        raise AppError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return str(done.stdout)


def npm_install(folder: Path, packages: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    run(["npm", "install", "--prefix", folder, "--no-audit", "--ignore-scripts", *packages])


def unused_port(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        raise AppError(f"cannot listen on port {port}: {error}") from error


@contextlib.contextmanager
def server(command: Command, port: int, **options: Any) -> Iterator[str]:
    """Gives the origin once the server listens, or fails with its output if it ends first."""

    def is_ready() -> bool:
        if process.poll() is not None:
            log.seek(0)
            raise AppError(f"{command[0]} ended:\n{log.read()[-2000:]}")
        return is_listening(port)

    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=log, stderr=log, **options) as process,
    ):
        try:
            wait_until(is_ready)
            yield f"http://{HOST}:{port}"
        finally:
            process.kill()


class FormClient:
    """Sends forms as a browser would, with the token that the server keeps in a cookie."""

    def __init__(self, origin: str, token_cookie: str, token_field: str) -> None:
        self._origin = origin
        self._token_cookie = token_cookie
        self._token_field = token_field
        self._cookies = CookieJar()
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self._cookies))

    def submit(self, path: str, **fields: str) -> None:
        url = self._origin + path
        self._opener.open(url).close()
        token = next(c.value for c in self._cookies if c.name == self._token_cookie)
        body = urlencode({**fields, self._token_field: token}).encode()
        with self._opener.open(url, body) as answer:
            if answer.url == url:
                raise AppError(f"the form at {url} was refused")

    def storage_state(self) -> StorageState:
        common = {"domain": HOST, "expires": -1, "secure": False, "sameSite": "Lax"}
        cookies = [
            {"name": c.name, "value": c.value, "path": c.path}
            | {"httpOnly": c.has_nonstandard_attr("HttpOnly")}
            | common
            for c in self._cookies
        ]
        return {"cookies": cookies, "origins": []}
