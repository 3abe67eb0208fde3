"""An application that the user can throw away, and the command that restores it."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import AsyncIterator, Iterable

from pagetruth.net.addresses import is_public
from pagetruth.net.failures import PageError
from pagetruth.net.resolver import look_up
from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import InputError, PagetruthError

RESET_SECONDS = 600
_OUTPUT_SHOWN = 300


class Disposable:
    """Raises InputError if a listed host has a public address."""

    def __init__(self, listed: Iterable[PageUrl], reset: str | None = None) -> None:
        self._reset = reset
        self._alone = asyncio.Lock()
        self._failure: PagetruthError | None = None
        self._origins: set[str] = set()
        for page in listed:
            if page.origin not in self._origins:
                _refuse_public(page.endpoint[0])
            self._origins.add(page.origin)
            if page.scheme_guessed:
                self._origins.add(page._replace(scheme="http").origin)

    @property
    def can_reset(self) -> bool:
        return bool(self._reset)

    def covers(self, page: PageUrl) -> bool:
        return page.origin in self._origins

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """With a reset, one page at a time uses the application, and none after it has failed."""
        async with self._alone if self._reset else contextlib.nullcontext():
            if self._failure:
                raise self._failure
            yield

    async def reset(self) -> None:
        """Raises PagetruthError, which ends the run."""
        if self._reset and (cause := await _failure_of(self._reset)):
            self._failure = PagetruthError(
                f"The command of -a reset {cause}. Restore the application; "
                "the same crawl then resumes."
            )
            raise self._failure


def _refuse_public(host: str) -> None:
    found = look_up(host)
    # One that cannot be looked up now is still checked at each connection.
    if public := [] if isinstance(found, PageError) else list(filter(is_public, found)):
        raise InputError(
            f"-a disposable is refused for public addresses, and {host} is at {public[0]}."
        )


async def _failure_of(command: str) -> str | None:
    # Not a pipe, which a server that the command starts would keep open.
    with tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_shell(
            command,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C must not leave the application half restored
        )
        try:
            status = await asyncio.wait_for(process.wait(), RESET_SECONDS)
        except TimeoutError:
            os.killpg(process.pid, signal.SIGKILL)
            return f"did not end in {RESET_SECONDS} s"
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_SHOWN))
        said = " ".join(output.read().decode(errors="replace").split()).rstrip(".")
    return f"ended with status {status}{said and ': '}{said}" if status else None
