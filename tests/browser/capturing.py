"""Capturing many pages in one browser, and finding things in a shot."""

import asyncio
import json

import pagetruth
from pagetruth.records.record import encode_record


def capture_all(pages, concurrency=4, **options):
    """By the keys of `pages`, the shot or the error. A page is a URL, or that and a viewport."""

    def capture(capturer, page):
        if isinstance(page, str):
            return capturer.capture(page)
        return capturer.capture(page[0], viewport=page[1])

    async def work():
        async with pagetruth.AsyncCapturer(concurrency=concurrency, **options) as capturer:
            captures = (capture(capturer, page) for page in pages.values())
            return await asyncio.gather(*captures, return_exceptions=True)

    return dict(zip(pages, asyncio.run(work()), strict=True))


def record_of(shot):
    """As its JSON file has it. An error in place of the shot is raised."""
    if isinstance(shot, BaseException):
        raise shot
    return json.loads(encode_record(shot.record))


def element(shot, name):
    return next(e for e in shot.record.elements if e.attributes.get("id") == name)
