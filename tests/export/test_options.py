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
    "--style=sketch": "wacz chat tasks grounding webdataset screenspot rl",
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


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("coco --style=oil", "--style must be"),
        ("coco --sections", "--sections needs --style"),
        ("coco --style=wireframe --variants=2", "--variants needs --style sketch"),
        ("coco --classes=sketch", "only in drawings"),
        ("coco --style=sketch --classes=basic", "which a drawing lacks"),
        ("yolo --style=sketch --sections --tiles", "Give one of them"),
        ("parquet --style=sketch --include-hidden", "--include-hidden is for screenshots"),
        ("design2code --style=sketch --min-likeness=0", "--min-likeness is for screenshots"),
    ],
)
def test_an_option_that_does_not_go_with_the_style_is_refused(command, error):
    add_export_options(parser := argparse.ArgumentParser())
    kind, *words = command.split()
    with pytest.raises(InputError, match=error):
        export_options(kind, parser.parse_args(words))
