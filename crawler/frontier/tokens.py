"""A token names its holder, so that a restart can tell which ones died with an earlier run."""

import os
import secrets
import socket

from pagestore.processes import is_running


def new_token() -> str:
    return f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(8)}"


def is_of_dead_run(token: str) -> bool:
    machine, pid, _ = token.rsplit(" ", 2)
    return machine == socket.gethostname() and not is_running(int(pid))
