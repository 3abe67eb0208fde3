"""Answering all of a page's requests from an archive."""

import asyncio
import re
from collections import Counter
from datetime import UTC, datetime
from typing import Any

import msgspec

from pagetruth.archives.reading.archive import Archive, ArchiveRequest, Match, PageVisit
from pagetruth.archives.reading.index import Problem
from pagetruth.archives.reading.offline import not_archived
from pagetruth.archives.reading.warc_indexer import TOO_LARGE
from pagetruth.browser.archive.steady import Start
from pagetruth.browser.devtools.interception import Pattern, Paused
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.client import HttpResponse
from pagetruth.net.failures import PageError
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Profile, Replay
from pagetruth.records.recording import MAX_POSTED_BYTES
from pagetruth.store.captures import Capture
from pagetruth.store.threads import in_own_thread

_URLS_NAMED, _URL_LENGTH = 20, 300
_AT_ONCE = 4
_SHOWN = {"Document", "Font", "Image", "Script", "Stylesheet", "XHR"}
"""A page that lacks one of these through damage is not whole."""


class Replayer:
    def __init__(self, tab: Tab, archive: Archive, moment: PageVisit) -> None:
        self._tab = tab
        self._archive = archive
        self._moment = moment
        self._served = Counter[tuple[int, int]]()
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._turns: dict[str, asyncio.Lock] = {}
        self._missed: list[str] = []
        self._approximate = 0
        self._is_private = False
        self._endings = [
            tab.interceptors.add(self._answer, Pattern(), is_last=True),
            tab.cdp.on("Network.webSocketCreated", self._note_socket),
        ]

    @property
    def start(self) -> Start:
        if notes := self._moment.notes:
            return Start(notes.started_at, notes.seed)
        time = min(self._moment.time or float("inf"), datetime.now(UTC).timestamp())
        return Start(datetime.fromtimestamp(time, UTC), str(time))

    def close(self) -> None:
        while self._endings:
            self._endings.pop()()

    def describe(self, capture: Capture) -> None:
        """Set the record's original capture time, and list the requests missed so far."""
        record, notes = capture.record, self._moment.notes
        record.replay = Replay(
            rendered_at=record.captured_at,
            missed=len(self._missed),
            missed_urls=list(dict.fromkeys(self._missed))[:_URLS_NAMED],
            approximate=self._approximate,
        )
        record.captured_at = notes.captured_at if notes else self.start.time
        self._is_private = self._is_private or self._moment.was_signed_in(record)
        if self._is_private:  # and so are its states
            record.profile = msgspec.structs.replace(record.profile or Profile(), login=True)

    async def _answer(self, paused: Paused) -> None:
        if paused.is_response:
            return
        request = paused.event["request"]
        asked = {name.lower(): value for name, value in request["headers"].items()}
        if "access-control-request-method" in asked:
            paused.fulfil(b"", _permission(asked), 204)
            return
        first = re.match(r"bytes=(\d{1,18})-", asked.get("range", ""))
        wanted = ArchiveRequest(
            paused.url,
            request["method"],
            paused.posted[:MAX_POSTED_BYTES],
            paused.event["resourceType"],
            int(first[1]) if first else None,
            paused.event["frameId"] != self._tab.frame_id,
        )
        paused.fail("Aborted" if paused.is_document else "ConnectionFailed")
        try:
            async with self._turns.setdefault(paused.url, asyncio.Lock()), self._places:
                found = await in_own_thread(self._archive.find, wanted, self._moment, self._served)
        except PagetruthError as error:
            self._tab.lose(error)
            return
        if found.answer:
            self._approximate += found.is_approximate
            self._give(paused, found.answer, asked.get("origin"))
        else:
            self._miss(paused, found)

    def _give(self, paused: Paused, answer: HttpResponse, origin: str | None) -> None:
        self._tab.proxy.bytes_left -= len(answer.body)
        if self._tab.proxy.bytes_left < 0:
            return
        headers = answer.headers
        if origin and dict(headers).get("access-control-allow-origin", "*") not in {"*", origin}:
            # It may have been archived for another of the site's hosts.
            headers = [(n, origin if n.endswith("allow-origin") else v) for n, v in headers]
        paused.fulfil(
            answer.body, [*headers, ("content-length", str(len(answer.body)))], answer.status
        )

    def _miss(self, paused: Paused, found: Match) -> None:
        tab, url = self._tab, paused.url[:_URL_LENGTH]
        is_own = paused.is_document and paused.event["frameId"] == tab.frame_id
        if found.problem == Problem.DAMAGED and paused.event["resourceType"] in _SHOWN:
            if not tab.proxy.is_sealed:  # or else the page is captured, and only a state lacks it
                tab.lose(PageError(Reason.DAMAGED, f"the archive's record of {url} is damaged"))
        elif is_own and tab.status is None:
            too_large = PageError(Reason.TOO_LARGE, f"its document {TOO_LARGE}")
            tab.lose(too_large if found.problem == Problem.TOO_LARGE else not_archived(url))
        if found.problem == Problem.NO_RESPONSE:
            paused.fail("ConnectionFailed")
        elif url.startswith("http"):  # scripts also probe for browser extensions
            self._missed.append(url)
            tab.parts.unarchived.add(paused.url)

    def _note_socket(self, event: dict[str, Any]) -> None:
        self._missed.append(event["url"][:_URL_LENGTH])


def _permission(asked: dict[str, str]) -> dict[str, str]:
    """Few tools archive a preflight. The response that follows still has to allow the page."""
    return {
        "access-control-allow-origin": asked.get("origin", "*"),
        "access-control-allow-methods": asked["access-control-request-method"],
        "access-control-allow-headers": asked.get("access-control-request-headers", "*"),
        "access-control-allow-credentials": "true",
    }
