"""How much of a crawl this machine can carry."""

import contextlib
import math
import os
from pathlib import Path

CORES_PER_PROCESS = 4
"""A crawl's Python process does about a fifth of the work, so it can keep this many cores busy."""
_CGROUP = Path("/sys/fs/cgroup")


def cores() -> float:
    """Within a container's limit, if there is one."""
    count: float = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with contextlib.suppress(OSError, ValueError):
        quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
        count = min(count, quota / period)
    return count


def processes_to_fill() -> int:
    return math.ceil(cores() / CORES_PER_PROCESS)
