"""The pages that wait for their login to be renewed, and the error that says so."""

import contextlib
import logging
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
import psutil

from pagetruth.browser.login.reference_pages import SiteLogin, login_of
from pagetruth.frontier import Counts, Lease
from pagetruth.net.login.shared import private_folder
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import PagetruthError

logger = logging.getLogger("pagetruth")

_SITES_NAMED = 5
_REMEDY_FOR_STEPS = (
    "Check the password or token that your Playwright steps use. For a named context, sign in "
    "with a request from `start` that has a callback, since every run repeats it."
)


class _Note(msgspec.Struct):
    entry_id: str
    site: str
    cause: str
    is_final: bool
    """Nothing would come of trying it again in this run."""
    is_by_steps: bool
    is_local: bool


class WaitingForLogin:
    """Sets such pages aside. Helper processes tell the first one, which reports, through a file."""

    def __init__(
        self, visitor: Visitor, postpone: Callable[[Lease], Awaitable[None]], first_pid: int | None
    ) -> None:
        """`first_pid` is given to a helper only."""
        self._visitor = visitor
        self._postpone = postpone
        self._first, self._is_helper = first_pid, first_pid is not None
        self._notes: list[_Note] = []
        self._lost: dict[SiteLogin, str] = {}
        self._is_second_round = self._is_renewed = False
        self._bytes_read = 0

    @property
    def entry_ids(self) -> set[str]:
        return {note.entry_id for note in self._notes}

    def is_lost(self, login: SiteLogin) -> bool:
        return login in self._lost

    async def holds_back(self, lease: Lease) -> bool:
        """Sets the page aside if its login is known to be lost."""
        if cause := self._lost.get(login_of(lease)):
            await self._set_aside(lease, cause, is_final=True)
        return bool(cause)

    async def add(self, lease: Lease, sign: str, is_lost: bool, is_by_steps: bool) -> None:
        login, cause = login_of(lease), f"{lease.entry.address.url} {sign}"
        if is_lost and login not in self._lost:
            self._lost[login] = cause
            logger.warning("The login for %s is lost, so its pages wait: %s.", login.site, cause)
        await self._set_aside(lease, cause, is_lost or lease.is_local, is_by_steps)

    def renew(self, site: str) -> None:
        """Steps have signed in. A resumed crawl's pages may have been tried before they did."""
        self._lost = {login: cause for login, cause in self._lost.items() if login.site != site}
        for note in self._notes:
            if note.site == site and not note.is_local:
                note.is_final, self._is_renewed = False, True

    def begin_second_round(self, counts: Counts) -> bool:
        """True once, if pages captured since may show that the login works after all."""
        self._collect(counts)
        is_open = not all(n.is_final for n in self._notes) and (counts.done or self._is_renewed)
        if self._is_second_round or self._is_helper or not is_open:
            return False
        self._is_second_round = True
        self._notes = [note for note in self._notes if note.is_final]
        return True

    def close(self, counts: Counts) -> PagetruthError | None:
        """Gives the error for the run, if any page waits."""
        self._collect(counts)
        if self._bytes_read:
            self._file.unlink(missing_ok=True)
        if not self._notes:
            return None
        sites = list(dict.fromkeys(note.site for note in self._notes))
        named = ", ".join(sites[:_SITES_NAMED]) + (" and more" * (len(sites) > _SITES_NAMED))
        is_sure = any(note.is_final for note in self._notes)
        remedy = _REMEDY_FOR_STEPS if self._notes[0].is_by_steps else _remedy(self._visitor)
        return PagetruthError(
            f"The login for {named} has expired or is not accepted: {self._notes[0].cause}. "
            f"{remedy} Then the same command captures the URLs that wait."
            + ("" if is_sure else " If they are not for this account, leave them out.")
        )

    async def _set_aside(
        self, lease: Lease, cause: str, is_final: bool, is_by_steps: bool = False
    ) -> None:
        entry = lease.entry
        note = _Note(entry.id, entry.address.site, cause, is_final, is_by_steps, lease.is_local)
        if self._is_helper:
            self._tell_first(note)
        else:
            self._notes.append(note)
        await self._postpone(lease)

    def _tell_first(self, note: _Note) -> None:
        with open(self._file, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(msgspec.json.encode(note) + b"\n")

    def _collect(self, counts: Counts) -> None:
        if not self._is_helper and counts.postponed:
            with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
                lines = self._file.read_bytes()[self._bytes_read :]  # helpers may still append
                self._notes += msgspec.json.Decoder(_Note).decode_lines(lines)
                self._bytes_read += len(lines)

    @property
    def _file(self) -> Path:
        first = psutil.Process(self._first)
        return private_folder() / f"run-{first.pid}-{first.create_time():.0f}.waiting"


def _remedy(visitor: Visitor) -> str:
    if visitor.login and not visitor.login_name.isalnum():
        path = visitor.login_name
        return f"Sign in again and save it, as with `playwright codegen --save-storage={path}`."
    if file := next(iter(visitor.header_files.values()), None):
        return f"Put a new token in {file}."
    own = visitor.profiles[-1]
    is_by_value = visitor.profiles == visitor.known_by_value().profiles and not visitor.earlier_ids
    if own and visitor.has_secrets and is_by_value:
        return f"Give a new token or login, and add -a account={own.id} to keep this profile."
    return "Give a new token or login."
