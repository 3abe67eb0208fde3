"""Wireframes and sketches, their boxes and their HTML."""

import argparse
import itertools
import json
import sys
from collections import Counter
from random import Random

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from pagetruth.cli.export_options import add_export_options, export_options
from pagetruth.export.drawing.handwriting import FONTS, letter_of
from pagetruth.export.drawing.layout import at_low_detail
from pagetruth.export.drawing.markup import html_of
from pagetruth.export.drawing.parts import Part, _with_labels_lifted, parts_of, writable
from pagetruth.export.drawing.sections import sections_in
from pagetruth.export.drawing.sketch import SketchPen
from pagetruth.export.drawing.wireframe import WireframePen
from pagetruth.export.exporter import export
from pagetruth.records.errors import InputError
from pagetruth.records.geometry import bottom, centre, gaps, holds, right
from pagetruth.screens.visual import Look, RenderedPage
from tests.export.exporting import contents, lines

SKETCH2CODE = "text heading paragraph link image button text_input select checkbox radio"


@pytest.fixture
def drawn(shop, tmp_path):
    numbers = itertools.count()

    def run(kind, *flags):
        add_export_options(parser := argparse.ArgumentParser())
        given = parser.parse_args(["--split=1,0,0", "--include-unfit", "--adult-filter", *flags])
        folder = tmp_path / str(next(numbers))
        export(shop.dataset.store, shop.dataset.index, folder, export_options(kind, given))
        return folder

    return run


def labelled(folder):
    """Each image in grey, with its classes and boxes."""
    coco = json.loads((folder / "annotations/train.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    for image in coco["images"]:
        picture = Image.open(folder / "images/train" / image["file_name"]).convert("L")
        assert picture.size == (image["width"], image["height"])
        own = (each for each in coco["annotations"] if each["image_id"] == image["id"])
        yield picture, [(names[each["category_id"]], each["bbox"]) for each in own]


def part(kind, box, words="Word", path=(0,)):
    return Part(kind, box, path, 11, words)


def test_a_wireframe_has_each_control_where_the_page_has_it_and_no_ink_without_a_box(shop, drawn):
    ((picture, boxes),) = labelled(drawn("coco", "--style=wireframe"))
    assert picture.size == shop.image.size
    for name, kind in [("rye", "button"), ("town", "text_input")]:
        assert (kind, pytest.approx(shop.by_id[name].box, abs=2.5)) in boxes
    for _, (x, y, width, height) in boxes:
        picture.paste(255, tuple(map(round, (x - 1, y - 1, x + width + 1, y + height + 1))))
    assert picture.getextrema() == (255, 255)


@pytest.mark.parametrize("division", ["--sections", "--tiles"])
def test_a_sketchs_boxes_follow_its_ink_through_the_perspective(drawn, division):
    folder = drawn("coco", "--style=sketch", "--classes=visual", "--variants=3", division)
    framed = [
        np.asarray(picture.crop((x, y, x + width, y + height)), int)
        for picture, boxes in labelled(folder)
        for name, (x, y, width, height) in boxes
        if name in {"button", "text_input", "image"}
    ]
    assert len(framed) > 10
    for inside in framed:
        for edge in (inside[:4], inside[-4:], inside[:, :4], inside[:, -4:]):
            assert np.ptp(edge) > 15


def test_sketch_boxes_are_loose_and_a_checkbox_includes_its_caption(drawn):
    folder = drawn("coco", "--style=sketch")
    categories = json.loads((folder / "annotations/val.json").read_text())["categories"]
    assert [category["name"] for category in categories] == SKETCH2CODE.split()
    tight = labelled(drawn("coco", "--style=sketch", "--classes=visual"))
    held = Counter(
        (
            name,
            *sorted(
                kind
                for kind, box in exact
                if holds(loose, box[:2]) and holds(loose, (right(box), bottom(box)))
            ),
        )
        for (_, boxes), (_, exact) in zip(labelled(folder), tight, strict=True)
        for name, loose in boxes
    )
    assert held["checkbox", "checkbox", "text"] == 2
    assert held["checkbox", "switch", "text"] == 1
    assert held["text_input", "text_input"] == 2


def test_the_seed_decides_every_byte_and_variants_differ(drawn):
    def images(*flags):
        folder = drawn("yolo", "--style=sketch", *flags)
        return {path.name: path.read_bytes() for path in folder.glob("images/train/*")}

    first, more = images(), images("--variants=2")
    assert first.items() < more.items()
    assert len(set(more.values())) == 2 * len(first)
    assert not set(images("--seed=1").values()) & set(first.values())


def test_another_process_draws_the_same_bytes(shop, drawn):
    folders = (
        shop.export("coco", "--style=sketch", "--adult-filter"),
        drawn("coco", "--style=sketch"),
    )
    assert sorted(contents(folders[0])) == sorted(contents(folders[1]))


def test_a_public_pages_private_values_are_not_drawn(drawn, monkeypatch):
    written, write = [], WireframePen.write
    monkeypatch.setattr(
        WireframePen,
        "write",
        lambda pen, words, *rest: written.append(words) or write(pen, words, *rest),
    )
    drawn("coco", "--style=wireframe")
    assert "█" in " ".join(written)
    assert not [words for words in written if any(s in words for s in ("anna", "555", "4111"))]
    drawn("coco", "--style=wireframe", "--no-redact")
    assert "4111" in " ".join(written)


def test_a_pairs_html_has_the_controls_of_its_drawing(drawn):
    folder = drawn("design2code", "--style=sketch")
    tags = {"button": "<button", "link": "<a ", "heading": "<h2", "checkbox": '"checkbox"'}
    rows = lines(folder / "train.jsonl")
    assert len(rows) > 1
    for row in rows:
        html, boxes = (
            (folder / row["html"]).read_text(),
            Counter(o["class"] for o in row["objects"]),
        )
        assert {name: html.count(tag) for name, tag in tags.items()} == {n: boxes[n] for n in tags}
        assert Image.open(folder / f"{row['id']}.png").format == "PNG"


def test_parquet_has_the_drawings_html_and_a_states_open_menu(drawn):
    folder = drawn("parquet", "--style=wireframe", "--sections", "--states")
    rows = pq.read_table(folder / "data").to_pylist()
    assert any("Lowest" in row["html"] for row in rows)
    assert not any(row["elements"] or "<script" in row["html"] for row in rows)
    assert sum("Imprint" in row["html"] for row in rows) == 1
    assert "drawn by a program" in (folder / "README.md").read_text()


def test_missing_fonts_are_named(drawn, monkeypatch):
    monkeypatch.setitem(sys.modules, "fontpkg_kalam", None)
    with pytest.raises(InputError, match=r"pip install fontpkg-kalam$"):
        drawn("coco", "--style=sketch")


@pytest.mark.parametrize("font", FONTS)
def test_letters_become_strokes_as_high_as_a_capital(font):
    assert np.ptp(np.concatenate(letter_of(font, "H").strokes)[:, 1]) == pytest.approx(1, abs=0.3)
    assert letter_of(font, ".").strokes
    assert not letter_of(font, " ").strokes


def test_parts_of_a_section_never_overlap_and_rows_keep_their_order(shop):
    sections = sections_in(parts_of(RenderedPage(shop.capture.record, shop.image)), 1)
    for section, seed in itertools.product(sections, range(10)):
        placed = at_low_detail(section, 1, SketchPen(Random(seed), 14, False), Random(seed))
        for (a, new_a), (b, new_b) in itertools.permutations(zip(section, placed, strict=True), 2):
            assert max(gaps(new_a.box, new_b.box)) > 0
            assert bottom(a.box) > b.box[1] or bottom(new_a.box) < new_b.box[1]


def test_a_long_table_is_drawn_as_its_first_rows():
    cells = [
        part(
            kind,
            (200 * column, 30 * row, 80, 20),
            f"Row {row}",
            (0, 10 * row + 1, 10 * row + column + 2),
        )
        for row in range(40)
        for column, kind in enumerate([Look.LINK, Look.TEXT])
    ]
    assert sections_in(cells, 1) == [cells[:6]]


def test_a_centred_heading_stays_centred():
    section = [part(Look.HEADING, (450, 0, 100, 30)), part(Look.TEXT_INPUT, (0, 50, 1000, 40))]
    heading, field = at_low_detail(section, 1, WireframePen(1), Random(0))
    assert centre(heading.box)[0] == pytest.approx(centre(field.box)[0], abs=1)


def test_a_label_that_floats_in_its_field_is_drawn_above_it():
    field, label = part(Look.TEXT_INPUT, (0, 0, 300, 56), ""), part(Look.TEXT, (12, 16, 60, 20))
    field, label = _with_labels_lifted([field, label])
    assert bottom(label.box) <= field.box[1]


def test_words_beside_a_picture_are_a_column_in_its_row():
    boxes = {Look.IMAGE: (0, 2, 90, 90), Look.HEADING: (99, 0, 80, 20), Look.TEXT: (99, 30, 80, 20)}
    html = html_of([part(kind, boxes[kind], path=(0, n)) for n, kind in enumerate(boxes, 1)], 1)
    assert html.index('"row"') < html.index("<img") < html.index('"column"') < html.index("<h2")


def test_a_pages_words_stay_text_in_the_html():
    kinds = enumerate([Look.TEXT, Look.TEXT_INPUT, Look.RADIO])
    html = html_of([part(kind, (0, 40 * n, 99, 20), '"><b>', (0, n + 1)) for n, kind in kinds], 1)
    assert html.count("&quot;&gt;&lt;b&gt;") == 3


@pytest.mark.parametrize(
    ("text", "written"),
    [("Größe – “Café” 🍕", 'Grosse - "Cafe"'), ("登录", "Lorem"), ("\ufffd", "Lorem"), ("→", "")],
)
def test_words_are_reduced_to_what_every_font_has(text, written):
    assert writable(text) == written
