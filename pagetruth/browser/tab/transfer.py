"""Noticing a document that broke off, which Chromium shows as if it were whole."""

import contextlib
from collections.abc import Callable, Coroutine
from typing import Any

import pybase64

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.interception import Headers
from pagetruth.net.endings import breaks_off, is_ended
from pagetruth.net.failures import PageError
from pagetruth.records.outcomes import Reason
from pagetruth.records.recording import without_transport

Work = Coroutine[Any, Any, None] | None

KEPT_BYTES = 4_000_000
"""How much DevTools keeps of what a page received, so that its document can be looked at."""


class DocumentTransfer:
    """Watches the download of the main frame's document."""

    def __init__(
        self,
        cdp: CDPSession,
        frame_id: str,
        on_failure: Callable[[Exception], None],
        serve_next: Callable[[bytes, Headers], None],
    ) -> None:
        self._cdp = cdp
        self._frame_id = frame_id
        self._on_failure = on_failure
        self._serve_next = serve_next
        self._response: dict[str, Any] = {}
        self._request: str | None = None
        """The id of its request, while that is in flight."""
        self._subscriptions = [
            cdp.on("Network.responseReceived", self._answered),
            cdp.on("Network.loadingFinished", self._finished),
            cdp.on("Network.loadingFailed", self._failed),
        ]

    def close(self) -> None:
        while self._subscriptions:
            self._subscriptions.pop()()

    async def stop_waiting(self) -> None:
        """Raises PageError if there is more to come."""
        request = self._request
        if request and not await self._content_if_ended(request) and request == self._request:
            raise _cut("the rest did not come in time")

    def _answered(self, event: dict[str, Any]) -> None:
        if event["type"] == "Document" and event.get("frameId") == self._frame_id:
            self._request, self._response = event["requestId"], event["response"]

    def _finished(self, event: dict[str, Any]) -> Work:
        if event["requestId"] != self._request:
            return None
        self._request = None
        names = {name.lower() for name in self._response["headers"]}
        # Chromium takes damaged gzip, and a closed connection, for the end.
        may_end_unnoticed = "content-encoding" in names or (
            self._response.get("protocol", "").startswith("http/1")
            and names.isdisjoint({"content-length", "transfer-encoding"})
        )
        return self._check_text(event["requestId"]) if may_end_unnoticed else None

    def _failed(self, event: dict[str, Any]) -> Work:
        if event["requestId"] != self._request:
            return None
        self._request = None
        # A page may stop its own loading, or go elsewhere.
        return None if event.get("canceled") else self._check_fault(event)

    async def _check_text(self, request: str) -> None:
        kept = await self._cdp.send("Network.getResponseBody", requestId=request)
        if not kept["base64Encoded"] and breaks_off(kept["body"]):
            self._on_failure(_cut("it stops in the middle of its markup"))

    async def _check_fault(self, event: dict[str, Any]) -> None:
        if not (content := await self._content_if_ended(event["requestId"])):
            self._on_failure(_cut(event["errorText"]))
            return
        # The fault stopped the parser, wherever it was. So it is given the same bytes again.
        fields = self._response["headers"].items()
        headers = [(name.lower(), line) for name, value in fields for line in value.split("\n")]
        self._serve_next(content, without_transport(headers))
        await self._cdp.send("Page.reload")

    async def _content_if_ended(self, request: str) -> bytes | None:
        with contextlib.suppress(DevToolsError):
            kept = await self._cdp.send("Network.streamResourceContent", requestId=request)
            content = pybase64.b64decode(kept["bufferedData"])
            return content if is_ended(content.decode("latin-1")) else None
        return None


def _cut(cause: str) -> PageError:
    return PageError(Reason.CONNECTION_ERROR, f"the document was cut short: {cause}")
