"""Scoring an empty page, which needs no browser."""

import io
from datetime import UTC, datetime

from PIL import Image
from scrapy.settings import BaseSettings

from classifier.scorer import open_scorer
from pagetruth.records.record import Record, Screenshot
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import Capture
from pagetruth.store.files import FileStore


def try_scorer(settings: BaseSettings, store: FileStore) -> str:
    uri = settings["SCORER_URI"]
    if not (scorer := open_scorer(uri, store)):
        return "None is wanted"
    score = scorer.score(_empty_page(), 0.5)
    return f"{uri or 'The shipped model'} ({score.model})"


def _empty_page() -> Capture:
    viewport, file = viewport_named("desktop"), io.BytesIO()
    Image.new("RGB", (viewport.width, viewport.height), "white").save(file, "png")
    record = Record(
        url="https://pagetruth.invalid/",
        final_url="https://pagetruth.invalid/",
        status=200,
        captured_at=datetime.now(UTC),
        title="",
        language="",
        viewport=viewport,
        screenshot=Screenshot(file="empty.png", width=viewport.width, height=viewport.height),
        html="",
        flags=[],
        consent=None,
        links=[],
        nofollow=[],
        elements=[],
    )
    return Capture(record, file.getvalue())
