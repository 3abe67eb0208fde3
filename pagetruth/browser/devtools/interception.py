"""One chain of interceptors for a session, since Chromium has only one set of paused requests."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http.client import responses
from typing import Any, Literal, NamedTuple

import pybase64

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.errors import DevToolsError

Headers = dict[str, str] | list[tuple[str, str]]


class Pattern(NamedTuple):
    """The requests to pause. Each costs two messages, so ask for few."""

    stage: Literal["Request", "Response"] = "Request"
    kind: str | None = None
    url: str = "*"


@dataclass
class Paused:
    """A request or its response. It goes on unless an interceptor answers it."""

    event: dict[str, Any]
    headers: dict[str, str] | None = None
    """If set, the request goes on with these in place of its own."""
    answer: tuple[str, dict[str, Any]] | None = None
    body: bytes | None = None
    """The response's, if an interceptor has made it."""

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @property
    def is_response(self) -> bool:
        return "responseStatusCode" in self.event or "responseErrorReason" in self.event

    @property
    def is_document(self) -> bool:
        return bool(self.event["resourceType"] == "Document")

    @property
    def posted(self) -> bytes:
        parts = self.event["request"].get("postDataEntries", [])
        return b"".join(pybase64.b64decode(part.get("bytes", "")) for part in parts)

    @property
    def response_headers(self) -> list[tuple[str, str]]:
        """With names in lower case."""
        return [(h["name"].lower(), h["value"]) for h in self.event.get("responseHeaders", [])]

    def add_headers(self, added: dict[str, str]) -> None:
        """Their names are in lower case."""
        own = self.headers or self.event["request"]["headers"]
        self.headers = {
            name: value for name, value in own.items() if name.lower() not in added
        } | added

    def fail(self, reason: str = "Aborted") -> None:
        self.answer, self.body = ("Fetch.failRequest", {"errorReason": reason}), None

    def fulfil(self, body: bytes, headers: Headers, status: int = 200) -> None:
        content = {"body": pybase64.b64encode_as_string(body), "responseHeaders": _entries(headers)}
        # Chromium refuses a status that it has no phrase for.
        line = {"responseCode": status, "responsePhrase": responses.get(status, "Unknown")}
        self.answer, self.body = ("Fetch.fulfillRequest", line | content), body

    def repeat(self) -> None:
        """In place of this response, the browser is sent to the same URL again."""
        asked = {name.lower(): value for name, value in self.event["request"]["headers"].items()}
        headers = {
            "Location": self.url,
            "Cache-Control": "no-store",
            "Access-Control-Allow-Origin": asked.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
            "Cross-Origin-Resource-Policy": "cross-origin",
        }
        self.fulfil(b"", headers, 307)


Interceptor = Callable[[Paused], Awaitable[None]]


class Interceptors:
    """Every paused request goes to each interceptor, in the order of adding, until one answers.

    A response that one of them makes passes the chain too, as one from the network would.
    """

    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp
        self._chain: dict[Interceptor, tuple[Pattern, ...]] = {}
        self._last: Interceptor | None = None
        self._enabled: set[Pattern] = set()
        cdp.on("Fetch.requestPaused", self._on_paused)

    def add(
        self, interceptor: Interceptor, *patterns: Pattern, is_last: bool = False
    ) -> Callable[[], object]:
        """New patterns count from the next `enable`. Returns the function that removes it."""
        self._chain[interceptor] = patterns
        self._last = interceptor if is_last else self._last
        return lambda: self._chain.pop(interceptor, None)

    async def enable(self) -> None:
        wanted = {pattern for patterns in self._chain.values() for pattern in patterns}
        if wanted != self._enabled:
            self._enabled = wanted
            patterns = [
                {"requestStage": stage, "urlPattern": url}
                | ({"resourceType": kind} if kind else {})
                for stage, kind, url in wanted
            ]
            await self._cdp.send("Fetch.enable", patterns=patterns)

    async def _on_paused(self, event: dict[str, Any]) -> None:
        paused = await self._through_chain(Paused(event))
        if paused.answer and paused.body is not None and not paused.is_response:
            made = paused.answer[1]
            head = {
                "responseStatusCode": made["responseCode"],
                "responseHeaders": made["responseHeaders"],
            }
            response = await self._through_chain(Paused(event | head, body=paused.body))
            paused.answer = response.answer or paused.answer
        changes: dict[str, object] = {"headers": _entries(paused.headers)} if paused.headers else {}
        method, params = paused.answer or ("Fetch.continueRequest", changes)
        try:
            await self._cdp.send(method, requestId=event["requestId"], **params)
        except DevToolsError:
            if paused.body is None:
                raise
            # An answer that Chromium refuses would leave the request waiting.
            await self._cdp.send(
                "Fetch.failRequest", requestId=event["requestId"], errorReason="Failed"
            )

    async def _through_chain(self, paused: Paused) -> Paused:
        for interceptor in sorted(self._chain, key=lambda own: own == self._last):
            if not paused.answer:
                await interceptor(paused)
        return paused


def _entries(headers: Headers) -> list[dict[str, str]]:
    pairs = headers.items() if isinstance(headers, dict) else headers
    return [{"name": name, "value": value} for name, value in pairs]
