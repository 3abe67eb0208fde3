"""Taking over the DevTools pipe of a browser that Playwright starts.

Chromium has one such pipe. Through Playwright's driver, each screenshot and walk would be parsed
and written twice more, at a tenth of the crawl's CPU. A debugging port would be open to every user
of the machine. So Playwright starts a launcher, which sends the driver's ends of the pipe to this
process and becomes Chromium with a socket of ours in their place.

All our reliance on Playwright's internals is here. test_playwright_contract.py checks it.
"""

import asyncio
import contextlib
import os
import shlex
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

FIRST_NUMBER = 10**9
"""The id of our first command. Playwright's start at 1, so an answer's id says whose it is."""
_LAUNCHER = """
import os, socket, sys
line = socket.socket(socket.AF_UNIX)
line.connect(sys.argv[1])
socket.send_fds(line, [b"."], [3, 4])
line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 21)
for number in (3, 4):
    os.dup2(line.fileno(), number)
command = sys.argv[3:]
for n, word in enumerate(command):
    if sys.argv[2] and word.startswith("--user-data-dir="):
        os.rmdir(word.partition("=")[2])
        command[n] = "--user-data-dir=" + sys.argv[2]
for flag in ("--enable-features=", "--disable-features="):
    command.append(flag + ",".join(w[len(flag):] for w in command if w.startswith(flag)))
os.execvp(command[0], command)
"""
"""It also joins Playwright's lists of features with ours, as Chromium would heed only the last, and
moves the profile to where it is swept after a crash."""
_LONGEST_FOLDER = 60
"""A socket's whole path has about a hundred bytes."""


class Ends(NamedTuple):
    browser: socket.socket
    from_driver: socket.socket
    to_driver: socket.socket


@contextlib.contextmanager
def handover(chromium: str, profile: Path | None) -> Iterator[tuple[Path, socket.socket]]:
    """A launcher to give Playwright in place of `chromium`, and the listener for `receive_ends`."""
    prefix = f"pagetruth-{os.getpid()}-"
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=_place_for_programs()) as folder,
        socket.socket(socket.AF_UNIX) as listener,
    ):
        launcher, address = Path(folder, "chromium"), f"{folder}/line"
        listener.bind(address)
        listener.listen()
        listener.setblocking(False)
        command = [
            sys.executable,
            "-I",
            "-S",
            "-c",
            _LAUNCHER,
            address,
            str(profile or ""),
            chromium,
        ]
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        launcher.chmod(0o700)
        yield launcher, listener


async def receive_ends(listener: socket.socket) -> Ends:
    browser, _ = await asyncio.get_running_loop().sock_accept(listener)
    browser.setblocking(True)
    _, descriptors, _, _ = await asyncio.to_thread(socket.recv_fds, browser, 1, 2)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    return Ends(browser, *(socket.socket(fileno=descriptor) for descriptor in descriptors))


def _place_for_programs() -> Path:
    """A hardened machine runs nothing from its temporary folder."""
    for place in (Path(tempfile.gettempdir()), Path("/tmp")):
        is_short = len(os.fsencode(place)) <= _LONGEST_FOLDER
        if is_short and not os.statvfs(place).f_flag & getattr(os, "ST_NOEXEC", 0):
            return place
    return platformdirs.user_cache_path("pagetruth", ensure_exists=True)
