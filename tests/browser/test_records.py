import json

import pytest

from pagetruth.records.schema import record_schema
from tests.browser.capturing import record_of
from tests.support.web import ROOT, Site

PAGE = """<!doctype html><html lang=de><title>Titel</title><body style="margin:0">
<div id=card data-n=1 style="position:absolute;left:30px;top:40px;width:200px;height:100px;
  box-sizing:border-box;border:2px solid #008000;background:#ff0000;color:#0000ff;
  font:italic bold 20px monospace">Own <b id=child>child</b> text</div>
<p id=hidden hidden>Unseen</p>
<form><input name=firstChild><input name=localName><input id=pass type=password value=x1y2></form>
<p id=half></p>
<div style="height:9000px"></div>
<script>
  half.textContent = "half \\ud83d";
  half.title = "\\ude00";
  Element.prototype.getBoundingClientRect = () => new DOMRect(5, 5, 5, 5);
  JSON.stringify = eval = Array.from = null;
</script>"""


@pytest.fixture(scope="module")
def captures(capturer):
    with Site() as site:
        site["/"] = PAGE
        shots = {at: capturer.capture(site.url(), viewport=at) for at in ("desktop", "500x400")}
    return {at: (record_of(shot), shot.image) for at, shot in shots.items()}


@pytest.fixture
def by_id(captures):
    return {e["attributes"].get("id"): e for e in captures["desktop"][0]["elements"]}


def test_an_element_has_its_box_text_and_style(by_id, captures):
    card = by_id["card"]
    assert card["tag"] == "div"
    assert card["text"] == "Own text"
    assert card["attributes"]["data-n"] == "1"
    assert card["box"] == card["visible_box"] == [30, 40, 200, 100]
    expected = {
        "position": "absolute",
        "color": "rgb(0, 0, 255)",
        "background-color": "rgb(255, 0, 0)",
        "border-color": "rgb(0, 128, 0)",
        "border-width": "2px",
        "font-family": "monospace",
        "font-weight": "700",
    }
    assert card["style"].items() >= expected.items()
    assert captures["desktop"][1].convert("RGB").getpixel((200, 130)) == (255, 0, 0)


def test_the_tree_can_be_rebuilt(by_id, captures):
    elements = captures["desktop"][0]["elements"]
    assert [e["id"] for e in elements] == list(range(len(elements)))
    assert elements[0]["tag"] == "html"
    assert elements[0]["parent"] is None
    assert by_id["child"]["parent"] == by_id["card"]["id"]
    assert elements[by_id["pass"]["parent"]]["tag"] == "form"


def test_a_hidden_element_is_kept_without_boxes(by_id):
    hidden = by_id["hidden"]
    assert hidden["text"] == "Unseen"
    assert hidden["box"] is None
    assert hidden["visible_box"] is None
    assert hidden["lines"] == []


def test_half_an_emoji_is_replaced(by_id):
    assert by_id["half"]["text"] == "half \ufffd"
    assert by_id["half"]["attributes"]["title"] == "\ufffd"


def test_a_password_is_not_recorded(captures):
    assert "x1y2" not in str(captures["desktop"][0])


@pytest.mark.parametrize(("viewport", "width"), [("desktop", 1280), ("500x400", 500)])
def test_the_screenshot_is_the_viewports_width_and_cut_at_the_limit(captures, viewport, width):
    record, image = captures[viewport]
    assert image.size == (record["screenshot"]["width"], record["screenshot"]["height"])
    assert image.size == (width, 8000)
    assert record["format"] == 1
    assert record["title"] == "Titel"
    assert record["language"] == "de"


def test_records_follow_the_published_schema(captures):
    import jsonschema

    published = (ROOT / "docs" / "record.schema.json").read_text()
    assert published == record_schema()
    jsonschema.validate(captures["desktop"][0], json.loads(published))
