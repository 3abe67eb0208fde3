"""Lease tokens and worker names. Each names its process, so dead holders can be found."""

import os
import secrets
import socket

from pagetruth.store.processes import is_running


def new_token() -> str:
    return f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(8)}"


def is_of_dead_run(token: str) -> bool:
    machine, pid, _ = token.rsplit(" ", 2)
    return _has_ended(machine, pid)


def worker_name() -> str:
    return f"{socket.gethostname()}/{os.getpid()}"


def worker_has_died(name: str) -> bool:
    machine, _, pid = name.rpartition("/")
    return _has_ended(machine, pid)


def _has_ended(machine: str, pid: str) -> bool:
    """Whether the process has exited. Always False for another machine's process."""
    return machine == socket.gethostname() and not is_running(int(pid))
