"""Capturing without asyncio. The work runs in a thread, so it also works in a notebook."""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from typing import Any, Self, Unpack

from pagetruth.capturing import NO_URL, AsyncCapturer
from pagetruth.records.errors import InputError
from pagetruth.records.options.library import Options, PageOptions
from pagetruth.store.shot import Shot


class Capturer:
    """Reuses one browser for many captures. It is thread-safe."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._capturer = AsyncCapturer(**options)
        self._loop = asyncio.new_event_loop()
        stop: asyncio.Future[None] = self._loop.create_future()
        thread = threading.Thread(
            target=_serve, args=(self._loop, self._capturer, stop), daemon=True, name="pagetruth"
        )
        thread.start()
        self._finalizer = weakref.finalize(self, _stop, self._loop, stop, thread)

    def capture(self, url: str, **options: Unpack[PageOptions]) -> Shot:
        """A bare domain is also tried with `www.` and over http. Raises CaptureError."""
        return self._wait_for(self._capturer.capture(url, **options))

    def capture_html(
        self, html: str, *, base_url: str = NO_URL, **options: Unpack[PageOptions]
    ) -> Shot:
        """The HTML is shown as if it were at `base_url`, which is not fetched."""
        return self._wait_for(self._capturer.capture_html(html, base_url=base_url, **options))

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _wait_for(self, work: Coroutine[Any, Any, Shot]) -> Shot:
        if not self._finalizer.alive:
            work.close()
            raise InputError("This Capturer has been closed.")
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return running.result()
        finally:
            running.cancel()  # after Ctrl-C


def capture(url: str, **options: Unpack[Options]) -> Shot:
    """One page, in a browser of its own. Raises CaptureError."""
    with Capturer(**options) as capturer:
        return capturer.capture(url)


def capture_html(html: str, *, base_url: str = NO_URL, **options: Unpack[Options]) -> Shot:
    """One HTML string, shown as if it were at `base_url`."""
    with Capturer(**options) as capturer:
        return capturer.capture_html(html, base_url=base_url)


def _serve(
    loop: asyncio.AbstractEventLoop, capturer: AsyncCapturer, stop: asyncio.Future[None]
) -> None:
    async def serve() -> None:
        async with capturer:
            await stop

    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(serve())


def _stop(
    loop: asyncio.AbstractEventLoop, stop: asyncio.Future[None], thread: threading.Thread
) -> None:
    loop.call_soon_threadsafe(stop.set_result, None)
    if thread is not threading.current_thread():
        thread.join()
