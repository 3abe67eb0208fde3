"""Gitea, a Git forge in Go with server-rendered pages and Fomantic UI widgets."""

import contextlib
import os
import pwd
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.apps import gitea_content
from benchmarks.apps.base import (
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

_PACKAGE = "gitea=1.25.5"
_SETTINGS = """APP_NAME = Harbor Forge
[server]
HTTP_ADDR = {host}
HTTP_PORT = {port}
ROOT_URL = http://{host}:{front}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[openid]
ENABLE_OPENID_SIGNIN = false
ENABLE_OPENID_SIGNUP = false
[log]
LEVEL = Warn
"""


class Gitea(App):
    name = "gitea"

    def install(self) -> None:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(["micromamba", "create", "--yes", "--prefix", self.programs, *channel, _PACKAGE])

    def fill(self) -> None:
        options = self._configure(self.data, unused_port(0))
        run(["gitea", "migrate"], **options)
        create = ["gitea", "admin", "user", "create", "--admin", "--access-token"]
        account = ["--username", USER, "--password", PASSWORD, "--email", f"{USER}@example.com"]
        said = run([*create, *account], **options)
        token = said.partition("created... ")[2].split()[0]
        with self.serve(self.data, 0) as origin:
            gitea_content.fill(origin, token, _signed_in(origin))
            run(["gitea", "manager", "flush-queues", "--timeout", "5m"], **options)
        gitea_content.spread_dates(self.data / "data/gitea.db")

    @contextlib.contextmanager
    def serve(self, data: Path, port: int) -> Iterator[str]:
        port = unused_port(port)
        with server(["gitea", "web"], port, **self._configure(data, port)) as origin:
            yield origin

    def sign_in(self, origin: str) -> StorageState:
        return _signed_in(origin).storage_state()

    def screens(self) -> list[str]:
        branch = self.data / "data/gitea-repositories/harbor/tidewatch.git/refs/heads/main"
        return [path.replace("HEAD", branch.read_text().strip()) for path in super().screens()]

    def _configure(self, data: Path, port: int) -> dict[str, Any]:
        """Writes the settings, and gives the options for Gitea's processes."""
        settings = data / "custom/conf/app.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(_SETTINGS.format(host=HOST, port=port, front=self.front or port))
        path = f"{self.programs / 'bin'}{os.pathsep}{os.defpath}"
        env = {"PATH": path, "HOME": str(data), "GITEA_WORK_DIR": str(data)}
        if os.geteuid():
            return {"cwd": data, "env": env | {"USER": pwd.getpwuid(os.geteuid()).pw_name}}
        # Gitea is not meant to run as root.
        nobody = pwd.getpwnam("nobody")
        run(["chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", data])
        ids = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return {"cwd": data, "env": env | {"USER": nobody.pw_name}} | ids


def _signed_in(origin: str) -> FormClient:
    client = FormClient(origin, "_csrf", "_csrf")
    client.submit("/user/login", user_name=USER, password=PASSWORD)
    return client
