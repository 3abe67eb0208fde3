"""Which formats take which options."""

import argparse

import pytest

from pagetruth.cli.export_options import add_export_options, export_options
from pagetruth.export.options import FORMATS
from pagetruth.records.errors import InputError

REFUSED_BY = {
    "--states": "wacz design2code",
    "--include-unfit": "wacz",
    "--keep-duplicates": "wacz",
    "--tiles": "wacz design2code",
    "--classes=full": "wacz design2code chat grounding",
    "--include-hidden": "wacz design2code chat grounding coco yolo",
    "--shard-size=1": "wacz design2code chat grounding coco yolo",
    "--include-earlier": "",
}


@pytest.mark.parametrize("word", REFUSED_BY)
def test_an_option_is_refused_by_the_formats_that_it_would_not_change(word):
    add_export_options(parser := argparse.ArgumentParser())
    given, refusing = parser.parse_args([word]), set(REFUSED_BY[word].split())
    for kind in FORMATS - refusing:
        export_options(kind, given)
    for kind in refusing:
        with pytest.raises(InputError, match=f"{word.partition('=')[0]} is not for {kind}"):
            export_options(kind, given)
