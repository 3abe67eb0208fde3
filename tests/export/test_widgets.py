"""Widgets that only their look gives away, and their look-alikes."""

from pathlib import Path

import pytest

import pagetruth
from pagetruth.screens.visual import RenderedPage, components_of

PAGE = "<h1>Orders</h1>" + "<p>" + "Some words of the page behind. " * 400
PANEL = "position:fixed;width:400px;height:200px;background:#fff;border:1px solid #888;"
MIDDLE, WORDS = "left:440px;top:300px", "<p>Delete it?</p><button>Yes</button>"
DIM = "position:fixed;inset:0;background:#0008"
DIALOGS = {
    "in its backdrop": f'{PAGE}<div style="{DIM}"><div id=it style="{PANEL}{MIDDLE}">{WORDS}',
    "beside its backdrop": f"""{PAGE}<div style="{DIM};background:#000;opacity:.5"></div>
        <div id=it style="{PANEL}position:absolute;left:440px;top:30px">{WORDS}""",
    "painted by its parts": f"""{PAGE}<div style="{DIM};background:none">
        <div style="{DIM};position:absolute"></div>
        <div id=it style="{PANEL}{MIDDLE};border:0;background:none">
        <div style="display:flow-root;height:100%;background:#fff">{WORDS}""",
    "without a backdrop": f'{PAGE}<div id=it style="{PANEL}{MIDDLE}">{WORDS}',
    "with a role on an empty box": f"""{PAGE}<div role=dialog>
        <div id=it style="{PANEL}left:40px;top:300px">{WORDS}""",
    "with two roles": f"""{PAGE}<div role=dialog style="{DIM}">
        <div id=it role=dialog style="{PANEL}{MIDDLE}">{WORDS}""",
}
NO_DIALOGS = {
    "a card alone": f'<div style="{PANEL}{MIDDLE}">{WORDS}',
    "a drawer": f'{PAGE}<div style="{DIM}"><div style="{PANEL}top:0;height:100%">{WORDS}',
    "a bar at the bottom": f'{PAGE}<div style="{PANEL}left:440px;bottom:10px">{WORDS}',
    "a card behind a backdrop": f"""{PAGE}<div style="{PANEL}{MIDDLE}">{WORDS}</div>
        <div style="{DIM}"></div>""",
}


@pytest.fixture(scope="module")
def looks():
    """Captures HTML, and gives a function from an element's id to it and its components."""
    with pagetruth.Capturer(popups="keep") as capturer:

        def of(html):
            shot = capturer.capture_html(f"<!doctype html><body id=page>{html}")
            page = RenderedPage(shot.record, shot.image.convert("RGB"))
            found = components_of(page)
            return {
                e.attributes["id"]: (e, [c for c in found if page.contains(e, c.element)])
                for e in shot.record.elements
                if "id" in e.attributes
            }

        yield of


def test_tab_strips_are_told_from_navigation_bars(looks):
    rows = looks(Path(__file__).with_name("tabs.html").read_text())
    del rows["page"]
    bar = ["link"] * 3 + ["navigation"]
    assert {name: sorted(c.look for c in found) for name, (_, found) in rows.items()} == {
        **{name: ["tab"] * 3 for name in ["underlined", "unchosen", "in-place"]},
        **{name: ["tab"] * 2 for name in ["folders", "selected"]},
        **dict.fromkeys(["first", "branded", "no-rule", "no-mark"], bar),
        "highlighted": ["button", "link", "link"],
        "actions": ["button", "button", "link"],
    }


@pytest.mark.parametrize("name", DIALOGS)
def test_a_dialog_has_one_box_on_its_panel(looks, name):
    found = looks(DIALOGS[name])
    assert [c.box for c in found["page"][1] if c.look == "dialog"] == [found["it"][0].box]


@pytest.mark.parametrize("name", NO_DIALOGS)
def test_other_panels_are_no_dialogs(looks, name):
    assert "dialog" not in {c.look for c in looks(NO_DIALOGS[name])["page"][1]}


def test_a_field_that_shows_on_both_sides_of_a_dialog_is_ignored(looks):
    fields = """<input id=across style="position:absolute;left:300px;top:380px;width:700px">
        <input id=clear style="position:absolute;left:300px;top:600px;width:700px">"""
    found = looks(fields + DIALOGS["in its backdrop"])
    assert [c.is_doubtful for c in found["across"][1]] == [True]
    assert [c.is_doubtful for c in found["clear"][1]] == [False]
    assert not any(c.is_doubtful for c in found["it"][1])


def test_controls_that_a_page_builds_itself(looks):
    found = looks("""
        <button id=select aria-haspopup=listbox style="width:300px;height:36px;text-align:left;
          border:solid #888;border-width:0 0 1px;background:none">Rye</button>
        <div id=row style="display:flex;height:20px;margin:20px"><span>Volume</span>
          <div id=track style="width:300px;background:#ccc">
          <div role=slider tabindex=0 style="width:20px;height:20px;background:#06c"></div>
        </div></div>
        <details open><summary>More</summary><ul id=menu style="position:absolute;border:1px solid">
          <li><a href=/a>Copy</a><li><a href=/b>Move</a></ul></details>""")
    assert [(c.look, c.box) for c in found["select"][1]] == [("select", found["select"][0].box)]
    assert [c.box for c in found["row"][1] if c.look == "slider"] == [found["track"][0].box]
    assert [c.box for c in found["menu"][1] if c.look == "menu"] == [found["menu"][0].box]


def test_checkboxes_that_touch_are_all_found(looks):
    box = """<div role=checkbox tabindex=0 style="display:flex">
        <i style="width:20px;height:20px;margin-right:8px;border:2px solid"></i>Rye</div>"""
    assert sum(c.look == "checkbox" for c in looks(box * 3)["page"][1]) == 3


def test_a_switch_may_have_words_on_its_track_and_a_chip_is_no_switch(looks):
    toggle = """<label id={} style="display:inline-flex;padding:{}px;margin:9px;background:#26b;
        font:11px/20px sans-serif;color:#fff"><input type=checkbox style="position:absolute;
        opacity:0;width:1px;height:1px"><i style="width:20px;background:#fff"></i>OFF</label>"""
    found = looks(toggle.format("switch", 2) + toggle.format("chip", 8))
    assert [(c.look, c.box) for c in found["switch"][1]] == [("switch", found["switch"][0].box)]
    assert [c.look for c in found["chip"][1]] == ["checkbox"]
