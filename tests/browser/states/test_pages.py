"""Pages with content that only an action shows. A new case is a page in `pages/`.

Each starts with a comment: its name and, after a bar, the widgets that its states must show, and
`mobile` if it is also tried there. Every target must be in some state.
"""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from benchmarks import true_states
from tests.support.cases import cases_in, filled_in, read_pages
from tests.support.targets import TARGET, Shot, coloured, serve_pictures
from tests.support.web import Answer, Site

PAGES = read_pages(Path(__file__).with_name("pages"))
CASES = cases_in(PAGES)
FRAMED = {
    "/framed": '<details><summary>Hours</summary><p data-text="framed">Seven</p></details>',
    "/long": 'Top of the frame<div data-box="framed" style="margin-top:700px"></div>',
}


@pytest.fixture(scope="module")
def shots(capturer):
    with (
        Site() as site,
        Site("127.0.0.2") as other,
        ThreadPoolExecutor(3) as pool,
    ):
        serve_pictures(site)
        site["/slow"] = Answer(delay=0.3)
        other.answers |= {path: coloured(html) for path, html in FRAMED.items()}
        urls = {}
        for n, (name, (html, _)) in enumerate(PAGES.items()):
            site[f"/{n}"], urls[name] = filled_in(html, other), site.url(f"/{n}")
        return {
            (name, at): pool.submit(capturer.capture, urls[name], viewport=at, states="all")
            for name, at in CASES
        }


@pytest.mark.parametrize(("name", "viewport"), CASES)
def test_states_show_what_actions_reveal_with_true_labels(shots, name, viewport):
    page, (html, words) = shots[name, viewport].result(), PAGES[name]
    view, shown = page.record.viewport, set()
    for state in page.states:
        assert state.image.size == (view.width * view.scale, view.height * view.scale)
        shot = Shot.taken(state)
        shown |= {target for target, element in shot.targets.items() if element["visible_box"]}
        assert [fault for t in shot.targets if (fault := shot.fault(t, may_hide=True))] == []
    framed = {"framed"} if "OTHER" in html else set()
    assert shown == {found[3] for found in TARGET.finditer(html)} | framed
    widgets = [state.state.widget for state in page.states if state.state.widget]
    assert "states_unfinished" not in page.record.flags
    assert sorted(widgets) == sorted(word for word in words if word != "mobile")
    for one, other in itertools.combinations(page.states, 2):
        assert one.screenshot != other.screenshot


def records_of(page):
    records = (json.loads(msgspec.json.encode(state.record)) for state in page.states)
    return dict(zip(page.record.states, records, strict=True))


@pytest.mark.parametrize(("name", "viewport"), CASES)
def test_actions_lead_from_the_state_before(shots, name, viewport):
    assert true_states.check(records_of(shots[name, viewport].result())) == {}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"actions": []}, "has no actions"),
        ({"scroll": 300}, "`scroll` differs by 300"),
        ({"before": None}, "has no before"),
        ({"actions": [{"type": "click", "point": [900, 700], "element": 2}]}, "misses its element"),
        ({}, "its elements rose by 120"),
    ],
)
def test_the_checker_finds_a_wrong_state(shots, change, fault):
    records = records_of(shots["a header that pushes the page down", "desktop"].result())
    name, record = list(records.items())[-1]
    record["state"] |= change
    for element in (e for e in record["elements"] if e["box"]):
        element["box"][1] -= 120 + 100
    assert fault in "; ".join(true_states.check(records)[name])


def test_the_wheel_is_turned_beside_a_box_that_would_take_it(shots):
    second = shots["a box that scrolls in the middle of a long page", "desktop"].result().states[1]
    assert second.state.actions[0].point == (26, 400)


def test_a_box_is_scrolled_at_its_place_on_the_screen_before(capturer):
    rows = "".join(f"<p style='height:90px'>Row {n}</p>" for n in range(9))
    lines = "".join(f"<p style='height:90px'>Line {n}</p>" for n in range(4))
    box = f"<div style='width:600px;height:300px;overflow:auto'>{rows}</div>"
    page = capturer.capture_html(f"{lines}{box}{lines}", states="scroll")
    assert any(action.element for state in page.states for action in state.state.actions)
    assert true_states.check(records_of(page)) == {}


def test_a_jump_that_growing_content_causes_is_not_recorded_as_a_scroll(capturer):
    lines = "".join(f"<p style='height:90px'>Line {n}</p>" for n in range(30))
    grow = "onscroll = () => scrollY === 1360 && setTimeout(() => above.style.height = '500px', 99)"
    html = f"<!doctype html><div id=above></div>{lines}<script>{grow}</script>"
    page = capturer.capture_html(html, states="scroll")
    assert [state.state.scroll for state in page.states] == [0, 680]


def test_a_press_that_gave_no_state_is_among_the_actions_of_the_next(shots):
    states = shots["a press that only takes a row away", "desktop"].result().states
    actions = [[action.type for action in shot.state.actions] for shot in states]
    assert actions == [[], ["click"], ["click"]]


def test_a_state_names_its_action_and_what_changed(shots):
    page = shots["a menu with ARIA", "desktop"].result()
    before, after = page.states
    state, stem = after.state, page.record.html.removesuffix(".html.gz")
    assert page.state is None
    assert page.record.states == [f"{stem}.s01", f"{stem}.s02"]
    assert state.kind == "open"
    assert state.page == stem
    assert state.before == f"{stem}.s01"
    (action,) = state.actions
    button = before.record.elements[action.element]
    assert action.type == "click"
    assert button.name == "Flours"
    assert action.point == button.click
    assert [after.record.elements[n].text for n in state.appeared] == ["", "Rye"]
    assert state.went == []
    assert before.state.before is None
    assert before.state.actions == []


def test_tabs_follow_one_another(shots):
    first, second, third = shots["tabs without ARIA", "desktop"].result().states
    assert third.state.before.endswith(".s02")
    assert "Big" in [first.record.elements[n].text for n in second.state.went]
    assert "Keep dry" in [second.record.elements[n].text for n in third.state.went]


def test_a_screen_has_the_bars_where_they_are_and_nothing_from_elsewhere(shots):
    states = shots["bars that follow the screen, and a sticky column", "mobile"].result().states
    for before, after in itertools.pairwise(states):
        targets = Shot.taken(after).targets
        assert targets["bar"]["visible_box"][1] == 0
        assert targets["side"]["visible_box"][1] == 140
        (action,) = after.state.actions
        assert action.type == "scroll"
        assert action.delta == (0, after.state.scroll - before.state.scroll)
    assert ["end" in Shot.taken(state).targets for state in states] == [False] * (
        len(states) - 1
    ) + [True]


def test_blank_screens_are_dropped_and_the_limit_is_spent_on_variety(capturer):
    questions = "".join(
        f"<details><summary>Question {n}</summary>Answer {n}</details>" for n in range(9)
    )
    html = f"""{questions}<button onclick="box.showModal()" aria-haspopup=dialog>Guide</button>
    <dialog id=box>A guide to our flours</dialog><p style="margin-top:5000px">The end"""
    screens = capturer.capture_html(html, states="scroll").states
    opened = capturer.capture_html(html, states=["open"], states_per_page=4).states
    assert capturer.capture_html(html).states == []
    assert [state.state.kind for state in screens] == ["scroll"] * 2
    assert sorted(s.state.widget or "" for s in opened) == ["", "accordion", "accordion", "dialog"]
