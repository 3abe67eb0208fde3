"""Labelling a Playwright page that the caller drives."""

import asyncio
import queue
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Unpack

from playwright import async_api

from pagetruth.browser.capture.driven import Call, label_driven_page
from pagetruth.browser.config import capture_config
from pagetruth.errors import CaptureError
from pagetruth.net.failures import PageError
from pagetruth.records.errors import InputError
from pagetruth.records.options.capture import ImageOptions
from pagetruth.records.options.library import checked
from pagetruth.store.shot import Shot

if TYPE_CHECKING:
    from playwright import sync_api


def label(page: "sync_api.Page", **options: Unpack[ImageOptions]) -> Shot:
    """The whole page as it stands. Nothing is waited for or dismissed, and it is left as it was."""
    if isinstance(page, async_api.Page):
        raise InputError("This page is of Playwright's async API: use `await label_async(page)`.")
    # Only this thread may touch the page, so it makes the calls that the work asks for.
    asked: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    async def call(function: Callable[[], Any]) -> Any:
        asked.put((function, answer := Future[Any]()))
        return await asyncio.wrap_future(answer)

    with ThreadPoolExecutor(1, "pagetruth") as thread:
        work = thread.submit(asyncio.run, _label(page, call, options))
        work.add_done_callback(lambda _: asked.put(None))
        interruption = None
        while not work.done():
            try:
                if job := asked.get():
                    _answer(*job)
            except KeyboardInterrupt as error:  # raised when the page has been put back
                interruption = error
    if interruption:
        raise interruption
    return work.result()


async def label_async(page: async_api.Page, **options: Unpack[ImageOptions]) -> Shot:
    """Like `label`."""
    if not isinstance(page, async_api.Page):
        raise InputError("This is no page of Playwright's async API: use `label(page)`.")
    return await _label(page, lambda function: function(), options)


async def _label(page: Any, call: Call, options: ImageOptions) -> Shot:
    config = capture_config(**checked(options, ImageOptions))
    try:
        return Shot(await label_driven_page(page, call, config))
    except PageError as error:
        raise CaptureError(page.url, error.reason, error.detail, error.status) from None


def _answer(function: Callable[[], Any], answer: Future[Any]) -> None:
    if answer.set_running_or_notify_cancel():
        try:
            answer.set_result(function())
        except Exception as error:
            answer.set_exception(error)
        except KeyboardInterrupt:
            answer.set_exception(InterruptedError())
            raise
