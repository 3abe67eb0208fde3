"""What a worker of `rescore` does with one capture."""

import functools
from typing import NamedTuple

from classifier.scorer import Scorer, open_scorer, score_capture
from crawler.run.links import links_to_follow
from pagetruth.net.urls.page_url import PageUrl
from pagetruth.records.errors import InputError
from pagetruth.records.rows import IndexedPage, Score
from pagetruth.store.captures import Capture
from pagetruth.store.files import open_store


class Rescored(NamedTuple):
    page: IndexedPage
    score: Score
    links: list[PageUrl]


@functools.cache
def scorer_at(uri: str, store: str) -> Scorer:
    if not (scorer := open_scorer(uri, open_store(store))):
        raise InputError("SCORER_URI is none, so there is nothing to score with.")
    return scorer


def rescored(
    scorer: str,
    store: str,
    threshold: float | None,
    with_links: bool,
    page: IndexedPage,
    capture: Capture,
) -> Rescored:
    score = score_capture(scorer_at(scorer, store), capture, threshold)
    return Rescored(page, score, links_to_follow(capture.record) if with_links else [])
