"""Pairs of picture and HTML, opened again as anyone would open them."""

import json
import re

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from pagetruth.browser.process.chromium import find_chromium
from pagetruth.export.formats.design2code.measures import likeness_of
from pagetruth.store.captures import decode_image
from tests.export.exporting import lines


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


def opened(browser, file):
    """Its picture, and all that it asked for."""
    with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        return decode_image(page.screenshot(full_page=True)), asked


def test_a_page_stands_alone_and_looks_like_its_capture(shop, browser):
    folder = shop.export("design2code", "--no-redact")
    (row,) = lines(folder / "train.jsonl")
    html, picture = (folder / row["html"]).read_text(), Image.open(folder / row["image"])
    image, asked = opened(browser, folder / row["html"])
    assert row["picture"] == "capture"
    assert picture.tobytes() == shop.image.tobytes()
    assert min(row["likeness"], likeness_of(image, picture)) > 0.998
    files = {path.as_uri() for path in [folder / row["html"], *folder.glob("assets/*")]}
    assert set(asked) == files
    gone = "<script|onclick|http|Secret|Lowest|never-used|654321|abcdef|--unused"
    gone += "|keyframes|aria-|cookies"
    assert re.findall(gone, html) == []
    for name in ("drawn", "title", "map", "contact"):
        x, y, width, height = shop.by_id[name].box
        edges = (x, y, x + width, y + height)
        assert likeness_of(image.crop(edges), picture.crop(edges)) > 0.995, name


def test_sections_with_placeholders_masks_and_a_tokenizer_of_ones_own(shop, browser, tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    flags = ["--sections", "--placeholders", "--tokenizer", tmp_path / "tokenizer.json"]
    folder = shop.export("design2code", *flags)
    rows = lines(folder / "train.jsonl")
    texts = [(folder / row["html"]).read_text() for row in rows]
    assert [row["tokens"] for row in rows] == [len(text.split()) for text in texts]
    assert [("Fresh" in t, "Rye" in t, "Imprint" in t).count(True) for t in texts] == [1, 1, 0, 1]
    assert "█" in texts[-1]
    assert not re.search("anna|555 01|4111", texts[-1])
    assert [path.suffix for path in folder.glob("assets/*")] == [".svg"]
    picture, (image, _) = (
        Image.open(folder / rows[1]["image"]),
        opened(browser, folder / rows[1]["html"]),
    )
    assert likeness_of(image.crop((0, 0, *picture.size)), picture) > 0.99
    assert (255, 0, 0) not in {colour for _, colour in picture.getcolors(1 << 24)}


def test_a_pair_that_is_left_out_leaves_no_file(shop):
    folder = shop.export("design2code", "--max-tokens=500", "--no-adult-filter")
    assert json.loads((folder / "export.json").read_text())["filtered"] == {"too_long": 1}
    assert len(list(folder.glob("*.html"))) == 1
    assert list(folder.glob("assets/*")) == []


def test_the_floor_on_likeness_is_named_when_it_takes_all(shop):
    assert "See --min-likeness" in shop.export("design2code", "--min-likeness=1", status=2)


def test_pixels_that_only_one_picture_has_are_unlike():
    short, long = Image.new("RGB", (10, 10), "#808080"), Image.new("RGB", (10, 20), "#858585")
    assert likeness_of(short, long) == pytest.approx(0.5)
