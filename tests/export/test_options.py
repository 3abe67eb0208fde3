"""Which formats take which options."""

import argparse

import pytest

from pagetruth.cli.export_options import add_export_options, export_options
from pagetruth.export.options import FORMATS
from pagetruth.records.errors import InputError

REFUSED_BY = {
    "--states": "wacz design2code tasks",
    "--include-unfit": "wacz",
    "--keep-duplicates": "wacz tasks",
    "--tiles": "wacz design2code tasks",
    "--classes=full": "wacz design2code chat tasks grounding screenspot rl",
    "--include-hidden": "wacz design2code chat tasks grounding coco yolo screenspot rl",
    "--shard-size=1": "wacz design2code chat tasks grounding coco yolo screenspot rl",
    "--turns=2": "wacz design2code tasks grounding coco yolo parquet webdataset screenspot rl",
    "--model=pixels": "wacz design2code grounding coco yolo parquet webdataset screenspot",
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
