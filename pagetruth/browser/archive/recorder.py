"""Keeping the responses that a page and its states get."""

import asyncio
import contextlib
import dataclasses
import time
from datetime import timedelta

from pagetruth.browser.archive.bodies import BodyCopier
from pagetruth.browser.archive.secrets import scrub
from pagetruth.browser.archive.steady import Start, may_sign_in
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.interception import Pattern, Paused
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.failures import PageError
from pagetruth.records.recording import (
    MAX_POSTED_BYTES,
    Exchange,
    Headers,
    PageNotes,
    Recording,
    without_transport,
)
from pagetruth.store.captures import Capture

_USEFUL_IN_PART = {"Document", "Media", "XHR"}


class Recorder:
    def __init__(self, tab: Tab, start: Start) -> None:
        self._tab = tab
        self._start = start
        self._began = time.monotonic()
        self._exchanges: list[tuple[Exchange, str]] = []
        """Each with DevTools' name for its kind."""
        self._failed: dict[str, None] = {}
        self._cookies: list[tuple[str, str]] = []
        self._secrets: list[tuple[str, str]] = []
        self._copier = BodyCopier(tab.cdp)
        self._remove = tab.interceptors.add(self._keep, Pattern("Response"))

    def close(self) -> None:
        self._remove()
        while self._copier.subscriptions:
            self._copier.subscriptions.pop()()

    async def note_secrets(self) -> None:
        """Read the page's secrets now, while it is known to be alive."""
        cookies = (await self._tab.cdp.send("Network.getAllCookies"))["cookies"]
        self._cookies = [(cookie["name"], cookie["value"]) for cookie in cookies]
        if may_sign_in(self._tab):
            self._secrets = [*await self._tab.secrets(), *self._cookies]

    async def added_to(self, capture: Capture) -> Capture:
        self.close()
        self._copier.finish()
        record = capture.record
        exchanges = [
            dataclasses.replace(exchange)  # a body that is on its way must not get in later
            for exchange, kind in self._exchanges
            if not exchange.is_truncated or (kind in _USEFUL_IN_PART and exchange.body)
        ]
        notes = PageNotes(
            url=record.url,
            viewport=record.viewport.name,
            started_at=self._start.time,
            seed=self._start.seed,
            captured_at=record.captured_at,
            title=record.title,
            failed=self._failures(exchanges),
        )
        recording = Recording(notes, exchanges)
        secrets = self._secrets if may_sign_in(self._tab) else None
        await asyncio.to_thread(scrub, recording, self._cookies, secrets)
        record.archive = record.html.replace(".html.gz", ".warc.gz")
        return dataclasses.replace(capture, recording=recording)

    def _failures(self, exchanges: list[Exchange]) -> list[str]:
        """What the page did well without. A replay is flagged for anything else that it lacks."""
        parts, answered = self._tab.parts, {(e.method, e.url) for e in exchanges}
        unanswered = dict.fromkeys(asked[1] for asked in parts.asked if asked not in answered)
        return [url for url in self._failed | unanswered if url not in parts.mattered]

    async def _keep(self, paused: Paused) -> None:
        event, url = paused.event, paused.url
        if "responseErrorReason" in event:
            self._failed[url] = None
        if "responseStatusCode" not in event or event["request"]["method"] == "OPTIONS":
            return
        exchange = Exchange(
            url=url,
            time=self._start.time + timedelta(seconds=time.monotonic() - self._began),
            method=event["request"]["method"],
            request_headers=_posted_type(paused),
            posted=paused.posted[:MAX_POSTED_BYTES],
            status=event["responseStatusCode"],
            headers=without_transport(paused.response_headers),
            body=paused.body or b"",
        )
        self._exchanges.append((exchange, event["resourceType"]))
        if paused.body is None and _has_body(exchange, event["resourceType"]):
            try:
                with contextlib.suppress(DevToolsError):  # the page may give it up
                    await self._copier.copy(paused, exchange)
            except PageError as too_large:
                if paused.is_document and event["frameId"] == self._tab.frame_id:
                    self._tab.lose(too_large)


def _posted_type(paused: Paused) -> Headers:
    """The one request header that is kept: replay tools need it to read what was posted."""
    asked = {name.lower(): value for name, value in paused.event["request"]["headers"].items()}
    return [("content-type", asked.get("content-type", ""))] if paused.posted else []


def _has_body(exchange: Exchange, kind: str) -> bool:
    """One that the page can read."""
    if exchange.method == "HEAD" or exchange.status in {204, 205} or kind == "Ping":
        return False
    return exchange.status < 300 or (
        exchange.status >= 400 and kind in {"Document", "Image", "XHR"}
    )
