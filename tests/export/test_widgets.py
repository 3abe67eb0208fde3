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
