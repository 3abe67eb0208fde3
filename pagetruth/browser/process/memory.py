"""Keeping the memory of a browser's processes within bounds."""

import contextlib
import math
import re
import time
from pathlib import Path

import psutil

_BLAME_SECONDS = 3
_SPARE_IMAGE_BYTES = 80 << 20


class MemoryWatch:
    """`limit` is for each page's process, in bytes."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._processes: dict[int, psutil.Process] = {}
        self._renderers: list[psutil.Process] = []
        self._hogs_killed: list[float] = []
        self._least_shared = math.inf

    def follow(self, kinds: dict[int, str]) -> None:
        """Updates the watched processes from the browser's list."""
        known, self._processes = self._processes, {}
        for pid in kinds:
            with contextlib.suppress(psutil.Error, ValueError):
                self._processes[pid] = known.get(pid) or psutil.Process(pid)
        self._renderers = [p for pid, p in self._processes.items() if kinds[pid] == "renderer"]

    def kill_hogs(self) -> None:
        for process in self._renderers:
            with contextlib.suppress(psutil.Error):
                if process.memory_info().rss > self.limit:
                    process.kill()
                    self._hogs_killed.append(time.monotonic())

    def claim_killed_hog(self) -> bool:
        """Whether a page that has just crashed was killed for exceeding the limit."""
        recent = [t for t in self._hogs_killed if time.monotonic() - t < _BLAME_SECONDS]
        self._hogs_killed = recent[1:]
        return bool(recent)

    def have_images_piled_up(self) -> bool:
        """Chromium keeps up to 512 MB of decoded images, long after their pages are gone."""
        shared = sum(_shared_bytes(process.pid) for process in self._renderers)
        is_too_much = shared > self._least_shared + _SPARE_IMAGE_BYTES
        self._least_shared = shared if is_too_much else min(shared, self._least_shared)
        return is_too_much

    def kill_all(self) -> None:
        for process in self._processes.values():
            with contextlib.suppress(psutil.Error):
                process.kill()


def _shared_bytes(pid: int) -> int:
    with contextlib.suppress(OSError):
        if found := re.search(rb"RssShmem:\s*(\d+)", Path(f"/proc/{pid}/status").read_bytes()):
            return int(found[1]) << 10
    return 0
