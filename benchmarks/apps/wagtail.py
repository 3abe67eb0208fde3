"""The admin of Wagtail, a Django CMS with Stimulus and React widgets. Its project is in `cms/`."""

import contextlib
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.apps.base import (
    HERE,
    HOST,
    PASSWORD,
    USER,
    App,
    FormClient,
    StorageState,
    run,
    server,
    unused_port,
)

_PACKAGES = ["wagtail==7.0.10", "django==5.2.20", "waitress==3.0.2"]


class Wagtail(App):
    name = "wagtail"
    start = "/admin/"

    @property
    def _python(self) -> Path:
        return self.programs / "bin/python"

    def install(self) -> None:
        run([sys.executable, "-m", "venv", self.programs])
        run([self._python, "-m", "pip", "install", "--no-compile", *_PACKAGES])

    def fill(self) -> None:
        shutil.copytree(HERE / "cms", self.data / "cms")
        run([self._python, "-m", "cms.fill", USER, PASSWORD], **_options(self.data))

    @contextlib.contextmanager
    def serve(self, data: Path, port: int) -> Iterator[str]:
        port = unused_port(port)
        with contextlib.closing(sqlite3.connect(data / "cms.db")) as db, db:
            db.execute(
                "UPDATE wagtailcore_site SET hostname = ?, port = ?", (HOST, self.front or port)
            )
        waitress = ["-m", "waitress", f"--listen={HOST}:{port}", "cms.wsgi:application"]
        with server([self._python, *waitress], port, **_options(data)) as origin:
            yield origin

    def sign_in(self, origin: str) -> StorageState:
        client = FormClient(origin, "csrftoken", "csrfmiddlewaretoken")
        client.submit("/admin/login/", username=USER, password=PASSWORD)
        return client.storage_state()


def _options(data: Path) -> dict[str, Any]:
    return {"cwd": data, "env": {"DJANGO_SETTINGS_MODULE": "cms.settings", "PYTHONUTF8": "1"}}
