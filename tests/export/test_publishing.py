"""Leaving out adult pages."""

import pytest
from msgspec.structs import replace

from pagetruth.export.adult import is_adult
from tests.export.exporting import lines


def test_the_filter_can_be_asked_of_any_format(shop):
    folder = shop.export("webdataset", "--redact", "--adult-filter", "--states")
    content = b"".join(path.read_bytes() for path in folder.glob("data/*"))
    assert b"Fresh bread" in content
    assert b"bakery.example" not in content
    assert "adult" in [line["filter"] for line in lines(folder / "filtered.jsonl")]


@pytest.mark.parametrize(
    ("title", "verdict"),
    [
        ("Free porn, XXX and hentai videos", True),
        ("Adult education: sex and gender in the nude of the Renaissance", False),
        ("Court rules on porn sites", False),
    ],
)
def test_a_page_that_reads_as_adult(shop, title, verdict):
    assert is_adult(replace(shop.capture.record, title=title), "") == verdict
