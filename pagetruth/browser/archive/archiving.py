"""Recording and replay around one page's capture."""

import contextlib
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime

from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.archive.recorder import Recorder
from pagetruth.browser.archive.replayer import Replayer
from pagetruth.browser.archive.steady import Start, steady
from pagetruth.browser.tab.tab import Tab
from pagetruth.net.urls import parse_url
from pagetruth.store.captures import Capture
from pagetruth.store.threads import in_own_thread


@dataclass
class Archiving:
    """With neither a recorder nor a replayer, it does nothing."""

    recorder: Recorder | None = None
    replayer: Replayer | None = None

    async def page_captured(self, capture: Capture) -> None:
        if self.replayer:
            self.replayer.describe(capture)
        if self.recorder:
            await self.recorder.note_secrets()

    async def completed(self, capture: Capture) -> Capture:
        """Call it once the capture has its states."""
        if self.replayer:
            for state in capture.states:
                self.replayer.describe(state)
        return await self.recorder.added_to(capture) if self.recorder else capture


@contextlib.asynccontextmanager
async def archiving(
    tab: Tab,
    url: str,
    source: Archive | None,
    records: bool,
    keep: contextlib.AsyncExitStack | None,
) -> AsyncIterator[Archiving]:
    """Enter it just before the page is asked for. With `keep`, replay goes on until that closes."""
    parts, start = Archiving(), Start(datetime.now(UTC), secrets.token_hex(16))
    async with contextlib.AsyncExitStack() as stack:
        if source:
            moment = await in_own_thread(source.visit_of, parse_url(url), tab.viewport.name)
            parts.replayer = Replayer(tab, source, moment)
            (keep or stack).callback(parts.replayer.close)
            start = parts.replayer.start
        if records:
            parts.recorder = Recorder(tab, start)
            stack.callback(parts.recorder.close)
        if source or records:
            await stack.enter_async_context(steady(tab, start, is_live=not source))
        yield parts
