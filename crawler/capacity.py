"""How much of a crawl this machine can carry, within a container's limits if there are any."""

import contextlib
import ctypes
import gc
import math
import os
import time
from pathlib import Path

import psutil
from PIL import Image

CORES_PER_PROCESS = 4
"""A crawl's Python process does about a fifth of the work, so this leaves it some to spare."""
_CGROUP = Path("/sys/fs/cgroup")
_FEWEST_PAGES_A_CORE, _MOST_PAGES_A_CORE = 2, 8
_PAGE_BYTES, _RESERVE_BYTES = 200 << 20, 400 << 20
_ROOMY, _FULL = 0.06, 0.02
_STEP_SECONDS = 1.5
_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8


def cores() -> float:
    return min(len(_usable_cpus()), _quota())


def processes_to_fill() -> int:
    return math.ceil(cores() / CORES_PER_PROCESS)


def own_cores() -> int:
    """Those that one process of the crawl reckons with."""
    return math.ceil(min(cores(), CORES_PER_PROCESS))


def tune_memory() -> None:
    gc.set_threshold(5000)  # a page makes tens of thousands of objects, and few cycles
    # glibc would keep the memory of freed screenshots, some for each thread.
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # Yet fresh memory is a third of the cost of decoding one, so Pillow keeps a bounded amount.
    pillow = Image.core  # type: ignore[attr-defined]
    pillow.set_block_size(2 << 20)
    pillow.set_blocks_max(12)


def run_as_batch_job() -> None:
    """Threads that wake stop interrupting others, which saves a twentieth. Chromium inherits it."""
    with contextlib.suppress(OSError, AttributeError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Throttle:
    """How many pages to keep open: more while the cores wait for the network, and memory lasts."""

    def __init__(self) -> None:
        self._fewest = own_cores() * _FEWEST_PAGES_A_CORE
        self._most = own_cores() * _MOST_PAGES_A_CORE
        self.limit = max(1, min(self._fewest + 1, _pages_that_fit()))
        self._sample = (time.monotonic(), _busy_seconds())

    def update(self, open_pages: int) -> int:
        if (seconds := time.monotonic() - self._sample[0]) >= _STEP_SECONDS:
            earlier, self._sample = self._sample, (time.monotonic(), _busy_seconds())
            idle = 1 - (self._sample[1] - earlier[1]) / seconds / cores()
            self.adjust(open_pages, idle, _pages_that_fit())
        return self.limit

    def adjust(self, open_pages: int, idle_share: float, pages_that_fit: int) -> None:
        if pages_that_fit < 0:
            self.limit = max(1, self.limit - 1)
        elif idle_share < _FULL and self.limit > self._fewest:
            self.limit -= 1
        elif pages_that_fit and open_pages >= self.limit - 1 and idle_share > _ROOMY:
            self.limit = min(self._most, self.limit + 1)


def _usable_cpus() -> set[int]:
    has_affinity = hasattr(os, "sched_getaffinity")
    return os.sched_getaffinity(0) if has_affinity else set(range(os.cpu_count() or 1))


def _quota() -> float:
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        return quota / period
    return math.inf


def _cgroup_count(file: str, name: str) -> int:
    words = (_CGROUP / file).read_text().split()
    return int(words[words.index(name) + 1])


def _busy_seconds() -> float:
    if _quota() < len(_usable_cpus()):
        return _cgroup_count("cpu.stat", "usage_usec") / 1e6
    times = psutil.cpu_times(percpu=True)
    own = [times[n] for n in _usable_cpus() if n < len(times)]
    # From the idle time, so that what a busy host steals counts as used.
    return sum(time.monotonic() - cpu.idle - getattr(cpu, "iowait", 0) for cpu in own)


def _pages_that_fit() -> int:
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        used = _cgroup_count("memory.stat", "anon") + _cgroup_count("memory.stat", "shmem")
        free = min(free, int((_CGROUP / "memory.max").read_text()) - used)
    return int(free - _RESERVE_BYTES) // _PAGE_BYTES
