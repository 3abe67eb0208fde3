"""A signed-in page full of secrets, and every byte and pixel of each format's export of it."""

import functools
import io
import json
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from pagetruth.export.classes import VISUAL
from pagetruth.store.dataset import Dataset
from pagetruth.store.index import open_index
from tests.export.exporting import KEYS, contents, exported, lines
from tests.support.project import Project
from tests.support.targets import png
from tests.support.web import Answer, Site

SECRETS = [
    *["example.com", "titled", "csrf7f", "linked", "13800138000", "51Hq7Zx", "divided", "5555 "],
    *[" 4444", "wrapped", "over.li", ">4012<", '"4012"', ">1881<", '"1881"', "styled@", "opaque91"],
    *["unseen", "field83", "hinted", "chosen@", "typed@", "hidden5e", "ground%40", "pictured"],
    *["query6d", "framed", "opened@", "lower@", "scripted", "badged", "photographer", "sought"],
]
FORMATS = ["coco", "yolo", "parquet", "webdataset", "grounding", "chat", "design2code"]
BADGE = """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="30">
<text y="20">badged@example.com</text></svg>"""


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    project, photo = Project(tmp_path_factory.mktemp("account")), io.BytesIO()
    Image.new("RGB", (40, 40), "blue").save(photo, "jpeg", comment="photographer@example.com")
    with Site() as site:
        page = Path(__file__).with_name("account.html").read_text().replace("KEY", KEYS[0])
        site["/?from=sought%40example.com"] = page
        site["/green.png?e=ground%40example.com"] = png("00ff00")
        site["/green.png?e=pictured@example.com&token=query6d1f0b3e72"] = png("00aa00")
        site["/badge.svg"] = Answer(BADGE, kind="image/svg+xml")
        site["/photo.jpg"] = Answer(photo.getvalue(), kind="image/jpeg")
        project.crawl(
            url=site.url("/?from=sought%40example.com"),
            headers='{"X-Account": "1"}',
            depth=0,
            states="open",
            open_signed_in=True,
            ARCHIVE=True,
        )
    with Dataset.at(project.store) as dataset:
        yield dataset


@pytest.fixture(scope="module")
def export_of(account, tmp_path_factory):
    """Gives an export's folder. Tests that ask for the same one share it."""

    @functools.cache
    def export_of(kind, include_hidden):
        return exported(account, tmp_path_factory.mktemp(kind), kind, include_hidden=include_hidden)

    return export_of


def leaks(folder):
    """The secrets in its bytes, and how many of its pixels are theirs."""
    found, red = set(), 0
    for content in contents(folder):
        found |= {word for word in SECRETS if word.encode() in content}
        if content.startswith(b"\x89PNG") and Image.open(io.BytesIO(content)).width == 1280:
            r, g, b = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), int).T
            red += int(((r - g > 90) & (r - b > 90) & (abs(g - b) < 20)).sum())
    return found, red


@pytest.mark.parametrize("kind", FORMATS)
def test_nothing_private_is_in_any_byte_or_pixel(export_of, kind):
    folder = export_of(kind, include_hidden=kind in {"parquet", "webdataset"})
    summary = json.loads((folder / "export.json").read_text())
    found, red = leaks(folder)
    assert found == set()
    if kind == "design2code":  # its picture is made from the masked HTML, so the blocks are red
        assert [row["picture"] for row in lines(folder / "train.jsonl")] == ["rendering"]
    else:
        assert red == 0
    assert summary["signed_in"] == summary["splits"]["train"]["images"]
    if kind in {"parquet", "chat", "design2code"}:
        assert f"Private pages: {summary['signed_in']} of" in (folder / "README.md").read_text()


@pytest.mark.parametrize("sections", [False, True])
def test_nothing_private_is_among_a_drawings_words(account, tmp_path, sections):
    chosen = {"style": "wireframe", "classes": VISUAL, "sections": sections}
    assert leaks(exported(account, tmp_path / "masked", "parquet", **chosen))[0] == set()
    assert (
        "13800138000"
        in leaks(exported(account, tmp_path / "plain", "parquet", redact=False, **chosen))[0]
    )


def test_a_drawn_field_with_a_masked_value_is_still_a_field(account, tmp_path):
    exported(account, tmp_path, "design2code", style="wireframe", classes=VISUAL)
    (row,) = lines(tmp_path / "train.jsonl")
    assert {each["class"] for each in row["objects"] if each["ignore"]} == {"text", "link"}


def test_without_masking_all_of_it_is_there(account, tmp_path):
    found, red = leaks(exported(account, tmp_path, "webdataset", redact=False))
    assert set(SECRETS) - found == {"badged", "photographer"}
    assert red > 1000


def test_the_rest_of_the_page_stays(account, tmp_path):
    content = b"".join(contents(exported(account, tmp_path, "webdataset")))
    assert b'["Plan: 1,250.00 a year since 12.03.2021, ISBN 978-3-16-148410-0"]' in content
    assert b'["Signed in as"]' in content
    assert b'["Access token"]' in content


def test_a_pair_keeps_the_pictures_whose_urls_are_private(export_of):
    folder = export_of("design2code", include_hidden=False)
    (row,) = lines(folder / "train.jsonl")
    colours = {colour for _, colour in Image.open(folder / row["image"]).getcolors(1 << 24)}
    assert {(0, 255, 0), (0, 170, 0)} <= colours


def test_a_pair_has_no_bar_that_its_html_lacks(account, tmp_path):
    """The capture itself covered a secret field, whose value is not in the HTML."""
    (row,) = lines(exported(account, tmp_path, "design2code", redact=False) / "train.jsonl")
    assert row["picture"] == "rendering"


def test_a_bar_is_not_taught_as_text(export_of):
    folder = export_of("coco", include_hidden=False)
    coco = json.loads((folder / "annotations/train.json").read_text())
    image = Image.open(folder / "images/train" / coco["images"][0]["file_name"])
    boxes = [(a["bbox"], a["iscrowd"]) for a in coco["annotations"] if a["image_id"] == 1]
    on_bars = [
        ignored
        for (x, y, w, h), ignored in boxes
        if image.crop((x, y, x + w, y + h)).getcolors(1)
        and image.getpixel((x + 1, y + 1)) == (85, 85, 85)
    ]
    assert len(on_bars) > 5
    assert all(on_bars)


def test_boxes_of_a_public_page_keep_its_pixels_but_not_its_text(account, tmp_path):
    index = open_index(str(tmp_path / "index.sqlite"))
    index.copy_in(replace(p, row=replace(p.row, profile=None)) for p in account.index.pages())
    found, red = leaks(exported(account, tmp_path / "coco", "coco", index))
    assert found == set()
    assert red > 1000
    assert leaks(exported(account, tmp_path / "parquet", "parquet", index)) == (set(), 0)
