"""Sitemaps that fail for a while."""

import asyncio

import pytest

from pagetruth.net.failures import PageError
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Reason
from pagetruth.seeds import sitemaps

INDEX = b"<sitemapindex><sitemap><loc>https://a.test/part</loc></sitemap></sitemapindex>"
BUSY, RESET = PageError(Reason.HTTP_ERROR, status=503), PageError(Reason.CONNECTION_ERROR)


@pytest.mark.parametrize(
    ("faults", "found"),
    [
        ([BUSY, RESET], ["/page"]),
        ([BUSY] * 3, []),
        ([PageError(Reason.HTTP_ERROR, status=404)], []),
        ([PageError(Reason.HTTP_ERROR, status=429, pause=3600)], []),
    ],
)
def test_only_a_passing_fault_is_retried(monkeypatch, faults, found):
    monkeypatch.setattr(sitemaps, "_PAUSES", (0, 0))
    answers = {"/index": [BUSY, INDEX], "/part": [*faults, b"https://a.test/page"]}

    async def fetch(file):
        if isinstance(answer := answers[file.rest].pop(0), PageError):
            raise answer
        return answer

    async def read():
        batches = sitemaps.read_sitemaps(parse_url("https://a.test/index"), fetch)
        return [page.rest async for pages in batches for page in pages]

    assert asyncio.run(read()) == found
