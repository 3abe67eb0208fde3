"""Labelling a Playwright page that the caller drives."""

from typing import TYPE_CHECKING, Any, Unpack

from playwright import async_api

from pagetruth.browser.capture.calls import Call, with_async_api, with_sync_api
from pagetruth.browser.capture.driven import label_driven_page, label_driven_screen
from pagetruth.browser.config import capture_config
from pagetruth.errors import CaptureError
from pagetruth.net.failures import PageError
from pagetruth.records.errors import InputError
from pagetruth.records.options.capture import ImageOptions
from pagetruth.records.options.library import checked
from pagetruth.store.shot import Shot

if TYPE_CHECKING:
    from playwright import sync_api


def label(
    page: "sync_api.Page", *, full_page: bool = True, **options: Unpack[ImageOptions]
) -> Shot:
    """The whole page, or its screen. Nothing is waited for or dismissed, and it stays as it is."""
    if isinstance(page, async_api.Page):
        raise InputError("This page is of Playwright's async API: use `await label_async(page)`.")
    return with_sync_api(lambda call: _label(page, call, full_page, options))


async def label_async(
    page: async_api.Page, *, full_page: bool = True, **options: Unpack[ImageOptions]
) -> Shot:
    """Like `label`."""
    if not isinstance(page, async_api.Page):
        raise InputError("This is no page of Playwright's async API: use `label(page)`.")
    return await with_async_api(lambda call: _label(page, call, full_page, options))


async def _label(page: Any, call: Call, full_page: bool, options: ImageOptions) -> Shot:
    config = capture_config(**checked(options, ImageOptions))
    if not full_page and "screenshot_max_height" in options:
        raise InputError("screenshot_max_height has no effect with full_page=False.")
    take = label_driven_page if full_page else label_driven_screen
    try:
        return Shot(await take(page, call, config))
    except PageError as error:
        raise CaptureError(page.url, error.reason, error.detail, error.status) from None
