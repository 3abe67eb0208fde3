"""The controls that component libraries draw themselves, and what only looks like one."""

from pathlib import Path

import msgspec
import pytest

from pagetruth.records.geometry import holds
from tests.browser.capturing import element

ON, OFF = {"checked": True}, {"checked": False}
DISABLED = {"disabled": True}
# For each section of widgets.html, the tag, category, name and state of its visible controls.
CONTROLS = {
    "mui-checkbox": [("input", "checkbox", "Rye", ON)],
    "mui-disabled": [("input", "radio", "Rye", OFF | DISABLED)],
    "antd-checkbox": [("label", "checkbox", "Rye", OFF)],
    "caption-beside-the-mark": [("input", "radio", "Rye", OFF)],
    "bootstrap-custom": [("label", "checkbox", "Rye", OFF)],
    "fomantic-checkbox": [("div", "checkbox", "Rye", ON)],
    "switch-by-script": [("div", "checkbox", "Rye", OFF)],
    "clear-select": [("select", "select", "Month", {"value": "March"})],
    "clear-file": [("input", "button", "Upload", {})],
    "clear-select-over-button": [("button", "select", "Month", {"value": "March"})],
    "clear-file-over-button": [("button", "button", "Upload", {})],
    "clear-file-in-link": [("a", "link", "Upload", {})],
    "materialize-file": [("input", "text_input", "Path", {}), ("input", "button", "Upload", {})],
    "vuetify-file": [("div", "button", "Upload", {})],
    "clear-range": [("input", None, "Heat", {"value": "50"})],
    "clear-over-nothing": [],
    "clear-over-prose": [],
    "faded-out": [],
    "mui-select": [("div", "select", "Month", {})],
    "file-label": [("label", "button", "Attach", {})],
    "file-in-label": [("label", "button", "Attach", DISABLED)],
    "file-label-around-button": [("span", "button", "Attach", {})],
    "file-caption": [("button", "button", "Attach", {})],
    "file-native": [("input", "button", "Photo", {})],
    "react-select": [("div", "select", "Grain", {"expanded": False})],
    "react-select-unsearchable": [("div", "select", "Grain", {})],
    "antd-select": [("div", "select", "Grain", {"readonly": True})],
    "antd-search-select": [("div", "select", "Grain", {})],
    "shoelace-select": [("input", "select", "Grain", {"readonly": True, "value": "Rye"})],
    "vuetify-select": [("div", "select", "Grain", {})],
    "tag-input": [("div", "text_input", "Tags", {})],
    "code-editor": [("div", "text_input", "Code", {})],
    "search-box": [("input", "text_input", "Find", {})],
    "one-digit": [("input", "text_input", "Day", {})],
    "honeypot": [],
    "fomantic-dropdown": [("div", "button", "Sort", {"expanded": False})],
    "closed-menu": [("div", "button", "Sort", {})],
    "fomantic-dropdown-open": [("div", "button", "Sort", {}), ("a", "link", "Newest", {})],
    "fomantic-select-open": [("div", "select", "", {"value": "Rye"}), ("div", "button", "Oat", {})],
    "select2-multiple": [("div", "select", "Grain", {})],
    "drop-zone": [("div", "button", "Drop here", {})],
    "unbound-label": [("input", "checkbox", "Rye", OFF)],
    "real-menu": [("div", "button", "Newest", {})],
    "bootstrap-tooltip": [("button", "button", "Bold", {})],
    "tooltip-on-wrapper": [("button", "button", "Bold", {})],
    "tooltip-switch": [("button", "button", "", {})],
    "disabled-above": [("button", "button", "Grind", DISABLED)],
    "enabled-again": [("button", "button", "Grind", {})],
    "disabled-host": [("button", "button", "Grind", DISABLED)],
    "bootstrap-disabled": [("a", "link", "Grind", DISABLED)],
    "material-radio": [("x-control", "radio", "Rye", ON)],
    "fluent-option": [
        ("div", "select", "Grain", {}),
        ("x-control", "text", "Rye", {"selected": True} | DISABLED),
    ],
    "internals-in-shadow": [("x-control", "checkbox", "Rye", OFF)],
    "internals-of-no-control": [],
    "hover-cursor": [("div", "button", "Show", {})],
    "tailwind-cursor": [("div", "button", "Show", {})],
    "cursor-from-above": [("span", "button", "Show", {})],
    "cursor-of-host": [("div", "button", "Show", {})],
    "cursor-in-variable": [("p", "button", "Show", {})],
    "cursor-overruled": [],
    "cursor-elsewhere": [],
    "design-mode": [("body", "text_input", "Letter", {})],
    "tinymce": [("body", "text_input", "Letter", {})],
    "plain-frame": [],
}
SIZES = {
    "mui-checkbox": (40, 40),
    "clear-select": (200, 40),
    "clear-file": (160, 36),
    "react-select": (200, 40),
    "antd-select": (200, 40),
    "design-mode": (200, 60),
    "tinymce": (200, 60),
}


@pytest.fixture(scope="module")
def shot(capturer):
    return capturer.capture_html(Path(__file__).with_name("widgets.html").read_text())


def controls_in(shot, case):
    inside = {element(shot, case).id}
    for each in shot.record.elements:
        if each.parent in inside:
            inside.add(each.id)
    return [e for e in shot.record.elements if e.id in inside and e.role and e.visible_box]


def test_each_widget_is_labelled_once(shot):
    found = {
        case: [
            (e.tag, e.category, e.name, msgspec.to_builtins(e.state))
            for e in controls_in(shot, case)
        ]
        for case in CONTROLS
    }
    assert found == CONTROLS


def test_only_those_that_take_no_clicks_lack_a_click_point(shot):
    lacking = {case for case in CONTROLS if not all(e.click for e in controls_in(shot, case))}
    assert lacking == {"mui-disabled", "bootstrap-disabled", "materialize-file"}


def test_the_box_is_that_of_what_is_drawn(shot):
    assert {case: controls_in(shot, case)[0].visible_box[2:] for case in SIZES} == SIZES


def test_a_label_includes_a_mark_drawn_beside_it_and_is_clicked_there(shot):
    [label], mark = controls_in(shot, "bootstrap-custom"), element(shot, "b").box
    assert label.visible_box[0] == mark[0]
    assert holds(mark, label.click)


def test_a_dropdown_is_the_same_control_in_a_page_and_in_its_open_state(capturer):
    page = """<div id=sort role=menu tabindex=0 aria-haspopup aria-expanded=false
      style="position:relative;width:90px" onclick="list.hidden = !list.hidden">Sort
      <div id=list hidden style="position:absolute;top:100%;width:200px;background:#ddd">
      <p><a href=/new>Newest first</a><p><a href=/old>Oldest first</a></div></div>"""
    shot = capturer.capture_html(page, states="open")
    closed, opened = shot.states
    found = [element(each, "sort") for each in (shot, closed, opened)]
    assert [(e.role, e.name) for e in found] == [("button", "Sort")] * 3


@pytest.mark.parametrize("name", ["ligature", "ligatures-in-a-row", "optional-ligature"])
def test_a_word_drawn_as_one_glyph_is_an_icon_and_shows_no_letters(shot, name):
    assert element(shot, name).category == "icon"
    assert element(shot, name).line_texts == [""]


@pytest.mark.parametrize("name", ["short-word", "ligature-off", "shrunk-word"])
def test_a_word_that_is_merely_narrow_is_text(shot, name):
    assert element(shot, name).category == "text"
