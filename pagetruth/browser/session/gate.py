"""The network policy for acting on a live site: only requests that can change nothing go out.

DevTools does not see the requests of shared and service workers, nor any socket's messages. So the
tab's proxy, its only way out, is sealed, and the GET requests that DevTools pauses are made for it.
"""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.interception import Pattern, Paused
from pagetruth.browser.session.session import NetworkPolicy, Session
from pagetruth.net.client import HttpClient, HttpResponse
from pagetruth.net.connector import Connector
from pagetruth.net.failures import AttemptError
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.net.urls.action_urls import is_action_url
from pagetruth.records.recording import without_transport

_MAX_BYTES = 20_000_000
_ANSWER_SECONDS = 10
_AT_ONCE = 6
_CONTENT = {"Document", "Fetch", "Font", "Image", "Script", "Stylesheet", "XHR"}
# A GIF is the usual answer to a request that is no picture's, so it is not among these.
_PICTURE = re.compile(r"\.(svg|png|jpe?g|webp|avif|ico)$")
_FILE_ENDINGS = {
    "Font": re.compile(r"\.(woff2?|[ot]tf)$"),
    "Script": re.compile(r"\.m?js$"),
    "Stylesheet": re.compile(r"\.css$"),
    **dict.fromkeys(("Fetch", "Image", "XHR"), _PICTURE),
}
_JSONP = re.compile(r"(^|&)(\w*callback|cb|jsonp)=")
_ASKED_FOR_BY_INPUT = {"anchorClick", "formSubmissionGet", "formSubmissionPost"}


class NetworkGate(NetworkPolicy):
    """Keeps a loaded page where it is, and lets only harmless GET requests out of it.

    Pictures, styles, fonts and script files always load. A script's own requests, which are all
    the others, go out only until `stop_scripts`, and not inside `pausing_scripts`.
    """

    allows_navigation = False
    uncounted: tuple[str, ...] = ()
    """The resource types that `refused` leaves out."""

    def __init__(
        self, connector: Connector, checks_certificates: bool, is_replay: bool = False
    ) -> None:
        self._connector = connector
        self._checks_certificates = checks_certificates
        self._is_replay = is_replay
        self._places = asyncio.Semaphore(_AT_ONCE)
        self._staying: set[str] = set()
        """The frames that have a document, and may get no other."""
        self._let_out: set[str] = set()
        """The ids of requests, which stay the same through their redirects."""
        self._held_back: set[tuple[str, str]] = set()
        """Hosts and paths, so that a retry gets no further than the first try."""
        self._is_paused = False
        self.serves_scripts = True
        self.refused = 0
        self.has_ever_refused = False
        self.script_requests = 0

    async def apply(self, session: Session) -> None:
        tab = session.tab
        self._session, self._tab = session, tab
        self._client = HttpClient(
            self._connector,
            tab.proxy.policy,
            _MAX_BYTES,
            self._checks_certificates,
            _ANSWER_SECONDS,
        )
        self._staying.add(tab.frame_id)
        tab.proxy.seal()
        tab.documents.close()
        tab.interceptors.add(self._answer, Pattern())
        tab.cdp.on("Page.frameNavigated", lambda event: self._note(event["frame"]))
        tab.cdp.on("Page.frameRequestedNavigation", self._note_request)
        await asyncio.gather(
            tab.interceptors.enable(),
            tab.cdp.send("Network.setBypassServiceWorker", bypass=True),
            tab.cdp.send("Page.setInterceptFileChooserDialog", enabled=True),
        )
        for frame in await tab.frames():
            self._note(frame)

    def stop_scripts(self) -> None:
        """Permanently, since a later timer or worker may be acting for any earlier click."""
        self.serves_scripts = False

    @contextlib.contextmanager
    def pausing_scripts(self) -> Iterator[None]:
        self._is_paused = True
        try:
            yield
        except BaseException:
            self.stop_scripts()  # the page has not come to rest
            raise
        finally:
            self._is_paused = False

    def _note(self, frame: dict[str, Any]) -> None:
        if frame["url"].startswith("http"):
            self._staying.add(frame["id"])

    def _note_request(self, event: dict[str, Any]) -> None:
        if event["reason"] in _ASKED_FOR_BY_INPUT:
            self._staying.add(event["frameId"])

    async def _answer(self, paused: Paused) -> None:
        headers = paused.headers or paused.event["request"]["headers"]
        if paused.is_response and (paused.body is not None or not paused.is_document):
            return
        if paused.is_response or not await self._is_harmless(paused, headers):
            paused.fail()
            self.refused += paused.event["resourceType"] not in self.uncounted
            self.has_ever_refused = True
        elif not self._is_replay:
            await self._fetch(paused, headers)

    async def _fetch(self, paused: Paused, headers: dict[str, str]) -> None:
        paused.fail()
        with contextlib.suppress(AttemptError, BadUrlError, ValueError):
            address = parse_url(paused.url)
            paused.fail("ConnectionFailed")  # as the browser would, so that the state is flagged
            async with self._places:
                answer = await self._request(paused, address, headers)
            self._tab.proxy.bytes_left -= len(answer.body)
            if answer.is_whole:
                paused.fulfil(answer.body, without_transport(answer.headers), answer.status)

    async def _request(
        self, paused: Paused, address: PageUrl, headers: dict[str, str]
    ) -> HttpResponse:
        return await self._client.request(address, headers.items())

    async def _is_harmless(self, paused: Paused, headers: dict[str, str]) -> bool:
        event = paused.event
        is_harmless = (
            event["request"]["method"] == "GET"
            and event["resourceType"] in _CONTENT
            and self._tab.proxy.bytes_left > 0
            and not (paused.is_document and event["frameId"] in self._staying)
            and not any("method" in name.lower() for name in headers)  # an override
            and await self._may_get(paused)
        )
        if is_harmless and "networkId" in event:
            self._let_out.add(event["networkId"])
        return is_harmless

    async def _may_get(self, paused: Paused) -> bool:
        kind, address = paused.event["resourceType"], urlsplit(paused.url.lower())
        ending = _FILE_ENDINGS.get(kind)
        if ending and ending.search(address.path) and not _JSONP.search(address.query):
            # A file may be called delete.svg, so only its query counts.
            return not is_action_url(urlsplit(paused.url)._replace(path="/").geturl())
        if is_action_url(paused.url):
            return False
        if kind in {"Font", "Stylesheet"} or paused.event.get("networkId") in self._let_out:
            return True
        place = address.netloc, address.path
        self.script_requests += kind != "Image"
        if self.serves_scripts and not self._is_paused and place not in self._held_back:
            return True
        with contextlib.suppress(DevToolsError):
            frame = paused.event["frameId"]
            if kind == "Image" and await self._session.ask(frame, "showsPicture", paused.url):
                return True
        self._held_back.add(place)
        return False
