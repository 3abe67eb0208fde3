"""The models that ship with the package, on images that they were not trained on."""

import json
import sys
from collections import Counter

import pytest
from PIL import ExifTags, Image, ImageDraw

import pagetruth
from pagetruth.records.geometry import centre, holds
from tests.support.web import ROOT

pytest.importorskip("torch")

import numpy as np

from pagetruth.detector.__main__ import main
from pagetruth.detector.checkpoints import CHECKPOINT, SHIPPED, folder_of
from pagetruth.detector.ink import ink_of

DRAWING = ROOT / "examples" / "drawing.jpg"
DRAWN = "heading image paragraph text text_input text select radio radio checkbox button link"
CONTROLS = ["textbox", "combobox", "radio", "radio", "checkbox", "button", "link"]
FORM_TAGS = {"input", "select", "button"}


@pytest.fixture
def predict(tmp_path, monkeypatch):
    def run(image, model, *options):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(
            sys, "argv", ["detector", "predict", str(image), model, "--html", *options]
        )
        main()
        return json.loads((tmp_path / f"{image.stem}.detected.json").read_text())

    return run


@pytest.mark.parametrize(("turn", "is_tagged"), [(0, False), (90, True), (90, False), (270, False)])
def test_a_large_photograph_of_a_drawing_becomes_its_page(predict, tmp_path, turn, is_tagged):
    drawing, tags = Image.open(DRAWING), Image.Exif()
    large = drawing.resize((drawing.width * 4, drawing.height * 4))
    button = Image.new("1", large.size)
    button.paste(1, (0, large.height * 5 // 6, large.width * 2 // 5, large.height))
    if is_tagged:
        tags[ExifTags.Base.Orientation] = 6
    large.rotate(turn, expand=True).save(tmp_path / "photo.jpg", exif=tags)
    place = button.rotate(0 if is_tagged else turn, expand=True)

    found = predict(tmp_path / "photo.jpg", "sketch")
    boxes = {element["class"]: element["box"] for element in found["elements"]}
    page = pagetruth.capture_html((tmp_path / "photo.detected.html").read_text())
    assert Counter(element["class"] for element in found["elements"]) == Counter(DRAWN.split())
    assert (found["width"], found["height"]) == place.size
    assert place.getpixel(centre(boxes["button"]))
    assert [element.role for element in page.record.elements if element.click] == CONTROLS


def test_ink_is_black_on_white_in_any_light():
    shaded = Image.linear_gradient("L").resize((400, 400)).point(lambda level: 90 + level // 2)
    stroke = Image.new("L", shaded.size)
    ImageDraw.Draw(stroke).line((200, 0, 200, 400), 80, 3)
    ink = np.asarray(ink_of(Image.composite(Image.new("L", shaded.size), shaded, stroke)))
    assert ink[:, 200].max() < 60
    assert ink[:, :190].min() == 255


def test_a_trained_model_comes_before_a_shipped_one_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    own = (tmp_path / "sketch").relative_to(tmp_path)
    own.mkdir()
    assert folder_of(own) == SHIPPED / "sketch"
    (own / CHECKPOINT).touch()
    assert folder_of(own) == own


def test_the_weights_are_under_ten_megabytes():
    assert 0 < sum(file.stat().st_size for file in SHIPPED.rglob(CHECKPOINT)) < 10**7


def test_a_screenshot_of_a_form_gives_its_controls(predict, tmp_path):
    shot = pagetruth.capture_html(
        """<body style="font:16px sans-serif;margin:60px"><h1>Book a class</h1>
        <p>Name<br><input style="width:300px;padding:8px" value="Ada Byron">
        <p>Day<br><select style="width:220px;padding:8px"><option>Saturday</select>
        <p><label><input type=radio checked> Morning</label>
        <p><label><input type=checkbox checked> Send a reminder</label>
        <p><button style="padding:10px 30px;background:#26c;color:#fff;border:0">Book</button>"""
    )
    shot.image.save(tmp_path / "form.png")
    # The browser's own radio is 13 pixels wide, and scores just under the default.
    found = predict(tmp_path / "form.png", "screenshot", "--least-score=0.2")["elements"]
    controls = [element for element in shot.record.elements if element.tag in FORM_TAGS]
    under = [[f["class"] for f in found if holds(f["box"], centre(e.box))] for e in controls]
    classes = [[name for name in names if name != "form"] for names in under]
    assert classes == [["text_input"], ["select"], ["radio"], ["checkbox"], ["button"]]
