"""What the benchmarks share."""

import contextlib
import itertools
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil


def site_folders(sites: Path) -> list[Path]:
    return sorted(folder for folder in sites.iterdir() if folder.is_dir())


def pages_of(folder: Path, origin: str, largest: int) -> list[str]:
    files = (
        f for f in sorted(folder.rglob("*.html")) if f.is_file() and f.stat().st_size <= largest
    )
    return [f"{origin}/{quote(str(file.relative_to(folder)))}" for file in files]


def in_turn(by_site: list[list[str]], most: int) -> list[str]:
    return list(
        itertools.islice(filter(None, itertools.chain(*itertools.zip_longest(*by_site))), most)
    )


def megabytes(root: psutil.Process) -> float:
    """Of a process tree, with shared pages counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 2**20


def wait_until(condition: Callable[[], object], limit: float = 120) -> None:
    give_up = time.monotonic() + limit
    while not condition():
        if time.monotonic() > give_up:
            raise TimeoutError(f"still waiting after {limit} s")
        time.sleep(0.2)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def server(command: list[str], port: int, **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, **options) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield process
        finally:
            process.kill()


def redis_server(folder: Path) -> "contextlib.AbstractContextManager[subprocess.Popen[bytes]]":
    """On the usual port, so for a sealed network."""
    return server(["redis-server", "--dir", str(folder), "--save", "", "--appendonly", "yes"], 6379)


def s3_server(folder: Path) -> "contextlib.AbstractContextManager[subprocess.Popen[bytes]]":
    """SeaweedFS on its usual port, so for a sealed network."""
    weed = ["weed", "server", "-s3", "-ip=127.0.0.1", f"-dir={folder}", "-volume.max=20"]
    return server([*weed, "-master.volumeSizeLimitMB=500"], 8333)
