"""The cores and memory that this machine gives, within a container's limits if there are any."""

import contextlib
import math
import os
import time
from pathlib import Path

import psutil

CORES_PER_PROCESS = 4
"""A crawl's Python process does about a fifth of the work, so this leaves it some to spare."""
_FULL = 0.1
_CGROUP = Path("/sys/fs/cgroup")


def cores() -> float:
    return min(len(_usable_cpus()), _quota())


def processes_to_fill() -> int:
    return math.ceil(cores() / CORES_PER_PROCESS)


def own_cores() -> int:
    """The cores that one process of the crawl can use."""
    return math.ceil(min(cores(), CORES_PER_PROCESS))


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


def busy_seconds() -> float:
    if _quota() < len(_usable_cpus()):
        return _cgroup_count("cpu.stat", "usage_usec") / 1e6
    times = psutil.cpu_times(percpu=True)
    own = [times[n] for n in _usable_cpus() if n < len(times)]
    # From the idle time, so that what a busy host steals counts as used.
    return sum(time.monotonic() - cpu.idle - getattr(cpu, "iowait", 0) for cpu in own)


class MachineLoad:
    """How busy the cores have been since this was made."""

    def __init__(self) -> None:
        self._started, self._busy = time.monotonic(), busy_seconds()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def idle_share(self) -> float:
        return 1 - (busy_seconds() - self._busy) / self.seconds / cores()

    def is_full(self) -> bool:
        return self.idle_share() < _FULL


def free_bytes() -> int:
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):
        used = _cgroup_count("memory.stat", "anon") + _cgroup_count("memory.stat", "shmem")
        free = min(free, int((_CGROUP / "memory.max").read_text()) - used)
    return int(free)
