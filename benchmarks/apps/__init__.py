"""Real applications to crawl, filled with made-up content and served on loopback.

with running("gitea", Path("/tmp/apps")) as app:
    subprocess.run([*app.crawl_command(), "-a", "depth=3"])
"""

import contextlib
import fcntl
import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.apps import snapshot
from benchmarks.apps.aria import AriaPractices
from benchmarks.apps.base import HOST, USER, App
from benchmarks.apps.gitea import Gitea
from benchmarks.apps.react_admin import ReactAdmin
from benchmarks.apps.wagtail import Wagtail

APPS: dict[str, type[App]] = {app.name: app for app in (Gitea, Wagtail, ReactAdmin, AriaPractices)}


@dataclass(frozen=True)
class Running:
    url: str
    """The first screen."""
    login: Path | None
    """A Playwright storage state, if the application has users."""
    seeds: Path
    """A seed list to follow links from."""
    screens: Path
    """A seed list with one URL for each kind of screen, for `depth=0`."""
    data: Path
    """What the server reads and writes."""
    reset: list[str]
    """A command that restores the data. The login stays valid."""

    def crawl_command(self) -> list[str]:
        command = ["scrapy", "crawl", "dom", "-a", f"csv={self.seeds}"]
        if self.login:
            # The file's path differs for each copy, and the account's name keeps one profile.
            command += ["-a", f"storage_state={self.login}", "-a", f"account={USER}"]
        return [*command, "-s", "ALLOWED_NETWORKS=127.0.0.1/32", "-s", "DOWNLOAD_DELAY=0"]


def kind_of(name: str, url: str) -> str | None:
    """The kind of screen, by the application's own routes. None if the URL is no screen."""
    return APPS[name].kind_of(url)


def install(name: str, work: Path, source: Path | None = None) -> App:
    """Installs and fills the application, unless done before. Only this needs a network."""
    app = APPS[name](work.resolve() / name, source)
    app.folder.mkdir(parents=True, exist_ok=True)
    with (app.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for step, folder in ((app.install, app.programs), (app.fill, app.data)):
            done = folder.with_suffix(".done")
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                step()
                done.touch()
    return app


@contextlib.contextmanager
def running(
    name: str, work: Path, port: int = 0, source: Path | None = None, front: int = 0
) -> Iterator[Running]:
    """Serves a copy of the data, and deletes it at the end. Port 0 takes a free one.

    `front` is the port of a relay through which visitors reach it.
    """
    app = install(name, work, source)
    app.front = front
    with tempfile.TemporaryDirectory(prefix="copy-", dir=app.folder) as temporary:
        folder = Path(temporary)
        folder.chmod(0o755)
        shutil.copytree(app.data, folder / "data", symlinks=True)
        with app.serve(folder / "data", port) as own:
            origin = f"http://{HOST}:{front}" if front else own
            state = app.sign_in(origin)
            snapshot.mirror(folder / "data", folder / "saved")
            copy = Running(
                url=origin + app.start,
                login=folder / "login.json" if state else None,
                seeds=folder / "seeds.csv",
                screens=folder / "screens.csv",
                data=folder / "data",
                reset=snapshot.reset_command(folder / "saved", folder / "data"),
            )
            if copy.login:
                copy.login.write_text(json.dumps(state))
            copy.seeds.write_text(f"url\n{copy.url}\n")
            copy.screens.write_text("url\n" + "".join(f"{origin}{p}\n" for p in app.screens()))
            yield copy
