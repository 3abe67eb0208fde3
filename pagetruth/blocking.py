"""Capturing without asyncio. The work runs in a thread, so it also works in a notebook."""

from collections.abc import Coroutine
from typing import Any, Self, Unpack

from pagetruth.browser.loop_thread import LoopThread
from pagetruth.capturing import AsyncCapturer
from pagetruth.records.errors import InputError
from pagetruth.records.options.library import Options, PageOptions
from pagetruth.records.record import NO_URL
from pagetruth.store.shot import Shot


class Capturer:
    """Reuses one browser for many captures. It is thread-safe."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._capturer = AsyncCapturer(**options)
        self._thread = LoopThread(self._capturer.close)

    def capture(self, url: str, **options: Unpack[PageOptions]) -> Shot:
        """A bare domain is also tried with `www.` and over http. Raises CaptureError."""
        return self._wait_for(self._capturer.capture(url, **options))

    def capture_html(
        self, html: str, *, base_url: str = NO_URL, **options: Unpack[PageOptions]
    ) -> Shot:
        """The HTML is shown as if it were at `base_url`, which is not fetched."""
        return self._wait_for(self._capturer.capture_html(html, base_url=base_url, **options))

    def close(self) -> None:
        self._thread.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _wait_for(self, work: Coroutine[Any, Any, Shot]) -> Shot:
        if self._thread.is_closed:
            work.close()
            raise InputError("This Capturer has been closed.")
        return self._thread.run(work)


def capture(url: str, **options: Unpack[Options]) -> Shot:
    """One page, in a browser of its own. Raises CaptureError."""
    with Capturer(**options) as capturer:
        return capturer.capture(url)


def capture_html(html: str, *, base_url: str = NO_URL, **options: Unpack[Options]) -> Shot:
    """One HTML string, shown as if it were at `base_url`."""
    with Capturer(**options) as capturer:
        return capturer.capture_html(html, base_url=base_url)
