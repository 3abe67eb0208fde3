"""A made-up row, and a real store."""

import functools
import io
import lzma
import tarfile
from datetime import UTC, datetime

from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import PageRow
from tests.support.web import ROOT


def row(page_id="a", **changes):
    fields = {
        "id": page_id,
        "site": "example.com",
        "url": "https://example.com/'; DROP TABLE pages; --é" + "x" * 3000,
        "viewport": "desktop",
        "time": datetime(2026, 1, 2, 3, 4, 5, 678, tzinfo=UTC),
        "depth": 0,
        "outcome": Outcome.CAPTURED,
        "status": 200,
        "record": f"data/example.com/{page_id}.json",
    }
    return PageRow(**fields | changes)


@functools.cache
def _released():
    return lzma.decompress((ROOT / "tests" / "release" / "fbbe643.tar.xz").read_bytes())


def released_store(folder):
    """Unpacks the first release's store, which has labels, as `folder/store`."""
    with tarfile.open(fileobj=io.BytesIO(_released())) as archive:
        archive.extractall(folder, filter="data")
    return folder / "store"
