"""Starting more processes of the crawl, with this one's settings. They end when this one does."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler.capacity import processes_to_fill
from crawler.values import number
from pagestore.errors import InputError


def start_worker(settings: BaseSettings, *arguments: str) -> "subprocess.Popen[bytes]":
    # Through the environment, since other users can read a command line and its passwords.
    environment = os.environ | {
        f"PAGETRUTH_{name}": json.dumps(settings.getdict(name))
        if isinstance(value, BaseSettings)
        else str(value)
        for name, value in settings.items()
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
    }
    if (egg := Path(__file__).parents[1]).is_file():
        environment["PYTHONPATH"] = str(egg)
    command = [sys.executable, "-m", "crawler.cli", "crawl", "dom", "-sQUIET=true", "-sPROCESSES=1"]
    command += [f"-a{argument}" for argument in (*arguments, f"_parent={os.getpid()}")]
    return subprocess.Popen(command, env=environment, start_new_session=True)


def stop_workers(workers: Iterable["subprocess.Popen[bytes]"]) -> None:
    stopping = list(workers)
    for worker in stopping:
        worker.terminate()
    for worker in stopping:
        worker.wait()


@contextlib.contextmanager
def helpers(settings: BaseSettings, arguments: dict[str, str]) -> Iterator[None]:
    """The others of PROCESSES. They only draw on the frontier, which this process fills."""
    given = str(settings["PROCESSES"]).lower()
    count = processes_to_fill() if given == "auto" else number("PROCESSES", given, int, 1, 1000)
    if count > 1 and ("max_pages" in arguments or settings.getdict("FEEDS")):
        raise InputError("-a max_pages and feeds (-o) need PROCESSES=1.")
    started = [start_worker(settings, "wait=true", "_helper=true") for _ in range(count - 1)]
    try:
        yield
    finally:
        stop_workers(started)
