"""Tracking a page's subresources ("parts") and their failures, from DevTools events."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.net.failures import is_transient, retry_after
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url

DATA = {"Fetch", "XHR"}
KINDS = {"Document", "Font", "Image", "Script", "Stylesheet", *DATA}
REFUSALS = {429, 503}
_PICTURES_OF_A_CDN = 3
_BROKEN = re.compile(
    r"CONNECTION|EMPTY_RESPONSE|LENGTH_MISMATCH|CHUNKED|DECODING_FAILED|TIMED_OUT|HTTP2_"
    r"|SSL_PROTOCOL|NETWORK_CHANGED|DISCONNECTED"
)
_REPORT = re.compile(
    r"(?<![a-z])(analytics|beacon|collect|logs?|metrics|ping|rum|telemetry|track(ing)?)(?![a-z])"
)


@dataclass
class Reply:
    status: int | None = None
    pause: float = 0
    is_endless: bool = False
    """An endless image stream, such as a webcam's."""


@dataclass
class Part:
    request: dict[str, Any]
    first_url: str
    """Before any redirect."""
    kind: str
    document_url: str = ""
    """Of the frame that asked for it."""
    is_in_markup: bool = False
    reply: Reply = field(default_factory=Reply)
    is_broken: bool = False
    is_late: bool = False
    is_noted: bool = False
    """Whether its failure has been reported to its host's rate limit."""
    retries: int = 0
    was_retried: bool = False
    """Whether all its retries are used up."""

    @property
    def url(self) -> str:
        return str(self.request["url"])

    @property
    def origin(self) -> PageUrl | None:
        return origin_of(self.url)

    @property
    def key(self) -> tuple[str, str]:
        return self.first_url, self.request.get("postData", "")


class Parts:
    """The subresources of the current document."""

    def __init__(self, cdp: CDPSession, frame_id: str) -> None:
        self._frame_id = frame_id
        self._open: dict[str, Part] = {}
        self._replies: dict[str, Reply] = {}
        """Kept apart from the requests, since a response's event can come first."""
        self._arrived: set[tuple[str, str]] = set()
        self._failed: dict[tuple[str, str], Part] = {}
        self._in_markup = defaultdict[tuple[str, str], set[str]](set)
        """By origin and kind, the URLs that the page's markup names."""
        self._page_url = ""
        self.asked: dict[tuple[str, str], None] = {}
        """The method and URL of each request of the whole visit."""
        self.mattered: set[str] = set()
        """The URLs for whose lack a capture was flagged."""
        self.unarchived: set[str] = set()
        """The URLs of which the replayed archive knows nothing."""
        self.on_refusal: Callable[[Part], None] | None = None
        self._subscriptions = [
            cdp.on("Page.frameNavigated", self._navigated),
            cdp.on("Network.requestWillBeSent", self._asked),
            cdp.on("Network.responseReceived", self._answered),
            # Only this tells the status of an answer that the page may not read.
            cdp.on("Network.responseReceivedExtraInfo", self._answered),
            cdp.on("Network.loadingFinished", self._ended),
            cdp.on("Network.loadingFailed", self._ended),
        ]

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()

    @property
    def failed(self) -> list[Part]:
        """The parts with a transient failure, unless another request for them succeeded."""
        return [part for key, part in self._failed.items() if key not in self._arrived]

    def of(self, request_id: str, request: dict[str, Any], kind: str) -> Part | None:
        """Creates it if need be: a request can be paused before its event arrives."""
        if request_id not in self._open and kind in KINDS and request["url"].startswith("http"):
            self._open[request_id] = Part(request, request["url"], kind)
        return self._open.get(request_id)

    def stop_waiting(self, request_ids: Iterable[str]) -> None:
        for request_id in request_ids:
            if part := self._open.get(request_id):
                reply = part.reply = self._replies.get(request_id, part.reply)
                if not (reply.is_endless or (reply.status and part.kind in {"Document", *DATA})):
                    part.is_late, self._failed[part.key] = True, part

    def give_up(self, part: Part) -> None:
        """It is not asked for, to spare its host or because the page is replayed."""
        part.reply, part.was_retried, self._failed[part.key] = Reply(429), True, part

    def is_own(self, url: str) -> bool:
        """Whether it is on the page's site, or a host of its markup's style sheets or pictures."""
        origin, page = origin_of(url), origin_of(self._page_url)
        if not (origin and page):
            return False
        styles, pictures = (self._in_markup[_start_of(url), k] for k in ("Stylesheet", "Image"))
        return origin.site == page.site or bool(styles) or len(pictures) >= _PICTURES_OF_A_CDN

    def is_needed(self, part: Part) -> bool:
        """Whether the page clearly needs it, judging by the request alone."""
        if part.kind in DATA and part.request["method"] != "GET" and _REPORT.search(part.url):
            return False
        return self.is_own(part.url) or (part.kind == "Font" and self.is_own(part.document_url))

    def _navigated(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self._frame_id:
            self._page_url = event["frame"]["url"]
            for known in (self._open, self._replies, self._arrived, self._failed, self._in_markup):
                known.clear()

    def _asked(self, event: dict[str, Any]) -> None:
        kind, is_top = event.get("type", ""), event.get("frameId") == self._frame_id
        if kind == "Document" and is_top:
            return
        if part := self.of(event["requestId"], event["request"], kind):
            part.request, part.document_url = event["request"], event["documentURL"]
            self.asked[part.request["method"], part.url] = None
            part.is_in_markup |= is_top and event["initiator"]["type"] == "parser"
            if part.is_in_markup:
                self._in_markup[_start_of(part.url), kind].add(part.url)

    def _answered(self, event: dict[str, Any]) -> None:
        response = event.get("response", event)
        status = response.get("status") or response.get("statusCode", 0)
        headers = response["headers"] if status in REFUSALS else {}
        self._replies[event["requestId"]] = Reply(
            status,
            retry_after(status, {name.lower(): value for name, value in headers.items()}),
            response.get("mimeType") == "multipart/x-mixed-replace",
        )

    def _ended(self, event: dict[str, Any]) -> None:
        reply = self._replies.pop(event["requestId"], Reply())
        if not (part := self._open.pop(event["requestId"], None)):
            return
        if "errorText" in event and self._failed.get(part.key) is part:
            return
        if "errorText" in event and part.url in self.unarchived:
            self.give_up(part)
            return
        part.reply, part.is_late = reply, False
        is_final = reply.status and reply.status >= 400
        part.is_broken = not is_final and bool(_BROKEN.search(event.get("errorText", "")))
        if part.is_broken or is_transient(reply.status):
            self._failed[part.key] = part
            if reply.status in REFUSALS and self.on_refusal:
                self.on_refusal(part)
        elif "errorText" not in event:
            self._arrived.add(part.key)


def origin_of(url: str) -> PageUrl | None:
    try:
        return parse_url(_start_of(url)) if url.startswith("http") else None
    except BadUrlError:
        return None


def _start_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
