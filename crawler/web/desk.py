"""Where the API's requests go: the frontier, the drop folder, and a worker if need be."""

import os
import subprocess
import sys
import threading
import time

from flask import abort, current_app
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler.config import frontier_of, read_config
from crawler.seeds.drop_folder import DropFolder
from pagestore.errors import PagetruthError
from pagestore.files import FileStore
from pagestore.index import Index

# It is started again when needed. The limit ends one that outlives a killed server.
_FOR_REQUESTS = ("only_requested=true", "wait=true", "max_time=15m")
_FOR_LISTS = ()
_RESTART_SECONDS = 10


class Desk:
    def __init__(self, settings: BaseSettings, store: FileStore, index: Index) -> None:
        self.index = index
        self.frontier = frontier_of(settings, store)
        self.drop_folder = DropFolder(store)
        self.config = read_config(settings)
        self._starts_workers = settings.getbool("SERVE_WORKER")
        self._environment = os.environ | {
            f"PAGETRUTH_{name}": str(value)
            for name, value in settings.items()
            if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        }
        self._workers: dict[tuple[str, ...], tuple[subprocess.Popen[bytes], float]] = {}
        self._starting = threading.Lock()

    def ensure_worker(self, for_lists: bool = False) -> None:
        """One for requests leaves the queue alone, so that serving never resumes a crawl."""
        arguments = _FOR_LISTS if for_lists else _FOR_REQUESTS
        with self._starting:
            worker, started_at = self._workers.get(arguments, (None, 0))
            if not self._starts_workers or (worker and worker.poll() is None):
                return
            if not for_lists and self.frontier.workers():
                return
            if worker and worker.returncode and time.monotonic() - started_at < _RESTART_SECONDS:
                raise PagetruthError("The worker cannot run. The server's output says why.")
            command = [sys.executable, "-m", "crawler.cli", "crawl", "dom", "-sQUIET=true"]
            command += [f"-a{argument}" for argument in arguments]
            worker = subprocess.Popen(command, env=self._environment, start_new_session=True)
            self._workers[arguments] = worker, time.monotonic()

    def close(self) -> None:
        for worker, _ in self._workers.values():
            worker.terminate()
        for worker, _ in self._workers.values():
            worker.wait()


def desk() -> Desk:
    current: Desk | None = current_app.extensions.get("desk")
    return current or abort(404, "This app was made without a frontier.")
