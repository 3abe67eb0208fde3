"""Watching each document that the main frame loads, through redirects of every kind."""

import contextlib
from collections.abc import Awaitable, Callable

from pagetruth.browser.devtools.interception import Interceptors, Pattern, Paused
from pagetruth.net.failures import DeferPage, PageError, retry_after
from pagetruth.net.proxy import PageProxy
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.outcomes import Reason

HTML_TYPES = {"text/html", "application/xhtml+xml"}
MAX_DOCUMENTS = 20
_NO_CONTENT = {204, 205}

RedirectCheck = Callable[[PageUrl], Awaitable[object]]
"""Raises PageError to keep the browser from following a redirect."""


class DocumentGate:
    """Pauses documents only, so other requests keep the cache and cost nothing here."""

    def __init__(
        self,
        interceptors: Interceptors,
        frame_id: str,
        proxy: PageProxy,
        on_failure: Callable[[Exception], None],
    ) -> None:
        self._frame_id = frame_id
        self._on_failure = on_failure
        self._proxy = proxy
        self._asked_for: PageUrl | None = None
        self.check_redirect: RedirectCheck | None = None
        self.on_answer: Callable[[], None] | None = None
        self.origins: set[str] = set()
        """The origins of all requested documents, in frames too."""
        self.requests = 0
        self.headers: dict[str, str] = {}
        self.status: int | None = None
        """The HTTP status of the current document."""
        self._interceptors = interceptors
        self.open()

    def open(self) -> None:
        """After `close`, this puts it at the end of the chain."""
        patterns = Pattern("Request", "Document"), Pattern("Response", "Document")
        self.close = self._interceptors.add(self._intercept, *patterns)

    async def _intercept(self, paused: Paused) -> None:
        if not paused.is_document:
            return
        with contextlib.suppress(BadUrlError):
            self.origins.add(parse_url(paused.url).origin)
        try:
            if paused.event["frameId"] == self._frame_id:
                if paused.is_response and self.on_answer:
                    self.on_answer()
                await self._inspect(paused)
        except (PageError, DeferPage) as error:
            paused.fail()
            # A page that starts a download stays on show, and is still a page.
            if getattr(error, "reason", None) is not Reason.NOT_HTML or self.status is None:
                self._on_failure(error)

    async def _inspect(self, paused: Paused) -> None:
        if "responseStatusCode" in paused.event:
            headers: dict[str, str] = {}
            for name, value in paused.response_headers:
                headers[name] = f"{headers[name]}\n{value}" if name in headers else value
            self._inspect_response(paused.event["responseStatusCode"], headers)
        elif "responseErrorReason" not in paused.event:
            await self._inspect_request(paused.url + paused.event["request"].get("urlFragment", ""))
        elif self._asked_for and self._asked_for.endpoint in self._proxy.failures:
            raise self._proxy.failures[self._asked_for.endpoint]

    async def _inspect_request(self, url: str) -> None:
        self.requests += 1
        if self.requests > MAX_DOCUMENTS:
            raise PageError(Reason.TOO_MANY_REDIRECTS, f"more than {MAX_DOCUMENTS}")
        try:
            address = parse_url(url)
        except BadUrlError as error:
            raise PageError(Reason.HTTP_ERROR, f"redirects to an address that {error}") from None
        self._asked_for = address
        self._proxy.enter_document(*address.endpoint)
        if self.check_redirect and self.requests > 1:
            await self.check_redirect(address)

    def _inspect_response(self, status: int, headers: dict[str, str]) -> None:
        if 300 <= status < 400 and "location" in headers:
            return
        if status >= 300:
            raise PageError(
                Reason.HTTP_ERROR, f"HTTP {status}", status, pause=retry_after(status, headers)
            )
        if status in _NO_CONTENT:
            raise PageError(Reason.NOT_HTML, "no content", status)
        if headers.get("content-disposition", "").strip().lower().startswith("attachment"):
            raise PageError(Reason.NOT_HTML, "a download", status)
        kind = headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind and not any(html in kind for html in HTML_TYPES):
            raise PageError(Reason.NOT_HTML, kind, status)
        self.status, self.headers = status, headers
