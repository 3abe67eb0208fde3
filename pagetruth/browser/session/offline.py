"""The network policy for rendering stored HTML: no scripts, and only the answers handed to it."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from pagetruth.browser.devtools.interception import Pattern, Paused
from pagetruth.browser.session.session import NetworkPolicy, Session
from pagetruth.records.recording import Exchange

_DOCUMENT_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "script-src 'none'; frame-src 'none'; object-src 'none'",
}


class GivenAnswers(NetworkPolicy):
    """The first document is `html`, whatever its URL, and there is no second.

    Its other requests are answered by `find`, or from the files in `folder`, or refused.
    """

    runs_scripts = False

    def __init__(
        self,
        html: str,
        find: Callable[[str], Exchange | None] = lambda _: None,
        folder: Path | None = None,
    ) -> None:
        self._document: bytes | None = html.encode(errors="replace")
        self._find = find
        self._folder = folder
        self._finding = asyncio.Lock()
        self.answered: set[str] = set()
        self.refused: list[str] = []

    async def apply(self, session: Session) -> None:
        tab = session.tab
        tab.proxy.seal()  # for what DevTools does not see, such as a preconnect
        tab.documents.close()
        tab.transfer.close()
        tab.interceptors.add(self._answer, Pattern())
        await tab.interceptors.enable()
        self._lose = tab.lose

    async def _answer(self, paused: Paused) -> None:
        if paused.is_response:
            return
        if paused.is_document and self._document is not None:
            paused.fulfil(self._document, _DOCUMENT_HEADERS)
            self._document = None
        elif not paused.is_document and (found := await self._look_up(paused.url)):
            kind = dict(found.headers).get("content-type", "")
            paused.fulfil(found.body, {"content-type": kind, "access-control-allow-origin": "*"})
            self.answered.add(paused.url)
        elif paused.is_document or not self._is_in_folder(paused.url):
            paused.fail()
            self.refused.append(paused.url)

    def _is_in_folder(self, url: str) -> bool:
        return self._folder is not None and url.startswith(f"{self._folder.as_uri()}/")

    async def _look_up(self, url: str) -> Exchange | None:
        try:
            async with self._finding:
                return await asyncio.to_thread(self._find, url)
        except Exception as error:  # the action that is waiting raises it
            self._lose(error)
            return None
