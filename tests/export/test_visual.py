"""Classes by look, and click points on ink."""

import json
from collections import Counter

import pytest
from msgspec.structs import replace

from pagetruth.records.geometry import holds, union
from pagetruth.screens.visual import RenderedPage, components_of
from pagetruth.screens.visual.clicks import click_on_ink
from tests.export.exporting import lines

LOOKS = {
    "title": "heading",
    **dict.fromkeys(["spanned", "bare", "wide"], "link"),
    **dict.fromkeys(["framed", "inner", "rye"], "button"),
    **{name: name for name in ["switch", "slider", "tab"]},
    "vegan": "checkbox",
    "town": "text_input",
    "track": "progress_bar",
    "bar": "navigation",
    "map": "image",
}


@pytest.fixture
def scene(shop):
    return RenderedPage(shop.capture.record, shop.image)


@pytest.fixture
def things(scene):
    found = components_of(scene)
    return lambda element: [t for t in found if scene.contains(element, t.element)]


def test_each_thing_has_one_box_of_the_class_that_it_looks_like(shop, things):
    found = {name: [t.look for t in things(shop.by_id[name])] for name in LOOKS}
    expected = {name: [look] for name, look in LOOKS.items()}
    expected |= {"bar": ["link"] * 3 + ["navigation"], "switch": ["switch", "form"]}
    assert found == expected


def test_boxes_are_tight(shop, things):
    for name in ("title", "wide"):
        element = shop.by_id[name]
        assert things(element)[0].box == element.lines[0] != element.visible_box
    assert things(shop.by_id["switch"])[0].box[2:] == (40, 20)
    assert things(shop.by_id["track"])[0].box[2:] == (200, 10)
    assert things(shop.by_id["map"])[0].box[2:] == (256, 128)
    (form,) = (t.box for t in things(shop.by_id["whole"]) if t.look == "form")
    fields = union(shop.by_id[name].box for name in ("town", "street"))
    assert holds(form, fields[:2])
    assert form[3] < 300 < shop.by_id["whole"].box[3]


def test_a_click_is_on_the_words_of_a_wide_link_even_from_an_old_record(shop, scene):
    wide = shop.by_id["wide"]
    assert holds(wide.lines[0], wide.click)
    beside = replace(wide, click=(640, wide.click[1]))
    assert holds(wide.lines[0], click_on_ink(scene, beside))


def test_the_class_set_is_exported_with_an_open_menu(shop):
    folder = shop.export("coco", "--classes=visual", "--states")
    counts = json.loads((folder / "export.json").read_text())["splits"]["train"]["classes"]
    assert counts["menu"] == 1
    assert counts["dialog"] == 0
    assert counts["slider"] > 1


def test_grounding_has_no_repeated_and_no_blank_row(shop):
    rows = lines(shop.export("grounding", "--tiles", "--states") / "train.jsonl")
    names = Counter(row["name"] for row in rows)
    assert (names["Town"], names["Imprint"], names["Lowest price"], max(names.values())) == (1,) * 4
    assert not names.keys() & {"Nothing", "Close"}
