"""Where the API's requests go: the frontier, the drop folder, and a worker if need be."""

import functools
import subprocess
import threading
import time

from flask import abort, current_app
from scrapy.settings import BaseSettings

from crawler.config.places import frontier_of
from crawler.config.settings import read_config
from crawler.run.workers import start_worker, stop_workers
from pagetruth.frontier import Frontier
from pagetruth.records.errors import PagetruthError
from pagetruth.records.options.settings import SETTINGS
from pagetruth.seeds.drop_folder import DropFolder
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index

_FOR_REQUESTS = ("only_requested=true", "wait=true")
_FOR_LISTS = ()
_RESTART_SECONDS = 10


class JobService:
    def __init__(self, settings: BaseSettings, store: FileStore, index: Index) -> None:
        self.index = index
        self._store = store
        self.drop_folder = DropFolder(store)
        self.config = read_config(settings)
        self._starts_workers = SETTINGS["SERVE_WORKER"].read(settings)
        self._settings = settings
        self._workers: dict[tuple[str, ...], tuple[subprocess.Popen[bytes], float]] = {}
        self._starting = threading.Lock()

    @functools.cached_property
    def frontier(self) -> Frontier:
        """Opened when first needed, so that captures can be reviewed while Redis is down."""
        return frontier_of(self._settings, self._store)

    def ensure_worker(self, for_lists: bool = False) -> None:
        """Start a worker for API requests only, so that serving never resumes a crawl."""
        arguments = _FOR_LISTS if for_lists else _FOR_REQUESTS
        with self._starting:
            worker, started_at = self._workers.get(arguments, (None, 0))
            if not self._starts_workers or (worker and worker.poll() is None):
                return
            if not for_lists and self.frontier.workers():
                return
            if worker and worker.returncode and time.monotonic() - started_at < _RESTART_SECONDS:
                raise PagetruthError("The worker cannot run. The server's output says why.")
            self._workers[arguments] = start_worker(self._settings, *arguments), time.monotonic()

    def close(self) -> None:
        stop_workers(worker for worker, _ in self._workers.values())


def job_service() -> JobService:
    current: JobService | None = current_app.extensions.get("jobs")
    return current or abort(404, "This app was made without a frontier.")
