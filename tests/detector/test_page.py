"""The page of `predict --html`, as a browser shows it. It needs no torch."""

import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pagetruth
from benchmarks.detected_pages import VIEWPORTS, faults
from pagetruth.detector.page import Found, page_of
from pagetruth.screens.visual import Look


def found(text):
    """From `name x y width height; ...`, in reading order."""
    rows = map(str.split, text.split(";"))
    return [Found(name, tuple(map(float, box))) for name, *box in rows]


def order(detections):
    return [int(n) for n in re.findall(r'data-detection="(\d+)"', page_of(detections, ""))]


def tilted(detections, degrees):
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    for name, (x, y, width, height), _ in detections:
        x, y, height = x + width / 2, y + height / 2, height + width * abs(sin)
        yield Found(
            name, (x * cos - y * sin - width / 2, x * sin + y * cos - height / 2, width, height)
        )


DRAWING = found("""heading 40 0 500 70; text 40 90 150 60; text_input 180 85 600 70;
    radio 40 150 220 60; radio 300 150 220 60; radio 560 150 220 60;
    checkbox 40 205 350 60; select 420 205 360 60; paragraph 40 280 500 150; image 580 280 200 150;
    link 40 450 200 60; button 380 450 200 60; button 575 450 205 60""")
SCREEN = found("""navigation 20 10 1200 20; link 20 10 60 20; link 1100 10 60 20;
    icon 1200 10 20 20; tab 20 60 80 20; tab 120 60 80 20; form 20 100 1200 160;
    text_input 20 100 1200 100;
    checkbox 20 230 16 16; switch 300 230 36 18; slider 500 230 600 16; table 20 300 1200 60;
    link 20 300 90 20; progress_bar 600 300 600 10; link 20 340 90 20; button 600 335 90 25;
    list 20 400 200 50; link 20 400 200 20; link 20 430 200 20; video 400 400 300 150;
    image 20 600 1200 200; button 500 680 200 40;
    dialog 400 820 400 200; menu 420 840 150 70; link 430 850 90 20; link 430 880 90 20""")


@pytest.fixture(scope="module")
def capturer():
    with pagetruth.Capturer(popups="keep") as kept:
        yield kept


@pytest.mark.parametrize("viewport", VIEWPORTS)
@pytest.mark.parametrize("detections", [DRAWING, SCREEN], ids=["drawing", "screen"])
def test_the_page_has_the_same_controls_in_order_and_fits(capturer, detections, viewport):
    record = capturer.capture_html(page_of(detections, "A page"), viewport=viewport).record
    fields = [e for e in record.elements if e.tag in {"input", "select", "textarea"}]
    assert list(faults(detections, record)) == []
    assert all(field.name for field in fields)


def test_the_check_finds_each_kind_of_fault(capturer):
    html = """<button data-detection=1>B</button><button data-detection=0>A</button>
        <p style="position:absolute;width:2000px">Wide"""
    detections = found("button 0 0 50 20; button 60 0 50 20; radio 0 40 20 20")
    kinds = {kind for kind, _ in faults(detections, capturer.capture_html(html).record)}
    assert kinds == {"controls", "order", "overflow", "position"}


@pytest.mark.parametrize("degrees", [-5, 0, 5])
def test_a_tilted_drawing_keeps_its_rows(degrees):
    assert order(list(tilted(DRAWING, degrees))) == list(range(len(DRAWING)))


@pytest.mark.parametrize(
    "layout",
    [
        "image 0 0 90 90; text 0 95 90 20; button 0 120 90 30;"
        " image 100 0 90 90; text 100 95 90 20; button 100 120 90 30",
        "link 0 0 90 20; link 0 30 90 20; link 0 60 90 20; link 0 90 90 20;"
        " heading 200 0 300 20; button 200 46 300 18; button 200 76 300 18; button 200 130 300 20",
        "text 0 0 90 20; select 99 0 200 20; text 0 30 90 20; select 99 30 200 20;"
        " text 0 60 90 20; select 99 60 200 20",
    ],
    ids=["cards by column", "a sidebar first", "a form by row"],
)
def test_reading_order(layout):
    assert order(found(layout)) == list(range(len(found(layout))))


def test_a_container_that_cuts_a_row_is_given_up():
    assert order(found("select 0 0 500 30; button 510 0 90 30; form 350 0 250 90")) == [0, 1]


def test_one_thing_gets_its_best_class_and_keeps_its_words():
    box = (0, 0, 200, 40)
    rivals = [Found("button", box, 0.4), Found("select", box, 0.6), Found("text", (9, 9, 90, 20))]
    assert order(rivals) == [1]


def test_captions_become_labels():
    layout = "text 0 0 90 20; text_input 0 22 200 30; checkbox 0 90 16 16; text 22 88 90 20"
    assert len(re.findall(r"(?s)<label.*?<input.*?</label>", page_of(found(layout), ""))) == 2


def test_radios_that_follow_each_other_are_one_group():
    layout = "radio 0 0 90 20; radio 0 30 90 20; heading 0 60 90 20; radio 0 90 90 20"
    first, second, third = re.findall(r'"radio" name="(.*?)"', page_of(found(layout), ""))
    assert first == second != third


def test_names_stay_text():
    assert "<script" not in page_of([Found("<script>", (0, 0, 90, 20))], "</title><script>")


SIDES = st.integers(0, 300)
NAMES = st.sampled_from([*Look, "paragraph", "row", "label"])


@settings(deadline=None)
@given(st.lists(st.builds(Found, NAMES, st.tuples(SIDES, SIDES, SIDES, SIDES)), max_size=25))
def test_any_boxes_give_a_page_with_nothing_twice(detections):
    numbers = order(detections)
    assert len(numbers) == len(set(numbers))
