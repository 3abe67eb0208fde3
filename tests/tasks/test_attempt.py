"""Reaching what the whole page showed, and naming it for a check."""

import pytest

pytestmark = pytest.mark.browser

NOTICE = """<div id=notice style="position:fixed;inset:0;background:#0008;z-index:9">
<div style="margin:200px auto;width:400px;background:#fff">We use cookies for your privacy.
<button onclick="notice.remove()">Accept all</button>
<button>Cookie settings</button>
<button onclick="notice.remove()">Reject all</button></div></div>"""
ROWS = "".join(
    f'<p style="height:90px;margin:0">Row {n} <button id=":r{n}:">Edit</button></p>'
    for n in range(30)
)
PANELS = f"""<body style="margin:0;display:flex;height:100vh;overflow:hidden">
<main style="width:300px;overflow:auto">{ROWS}</main>
<aside style="flex:1;overflow:auto"><p style="height:3000px">Notes</p></aside>"""


def reach_row(number):
    async def work(attempt):
        known = next(
            e for e in attempt.page.record.elements if e.attributes.get("id") == f":r{number}:"
        )
        control = await attempt.reach(known)
        return attempt.steps, control, await attempt.selector_of(control)

    return work


def test_a_blocking_notice_is_declined_and_the_page_scrolled_as_steps(workshop, site):
    site["/"] = f"<!doctype html><main>{ROWS}</main>{NOTICE}"
    steps, control, selector = workshop.attempt(site.url(), reach_row(17))
    assert [step.action.type for step in steps] == ["click", "scroll", "scroll"]
    assert steps[0].view.record.elements[steps[0].element].name == "Reject all"
    assert max(step.action.delta[1] for step in steps[1:]) <= 800
    assert control.element.attributes["id"] == ":r17:"
    assert selector == "main > p:nth-of-type(18) > button:nth-of-type(1)"


def test_the_wheel_is_turned_over_the_panel_that_hides_the_target(workshop, site):
    site["/"] = f"<!doctype html>{PANELS}"
    steps, control, _ = workshop.attempt(site.url(), reach_row(12))
    assert [step.action.type for step in steps] == ["scroll"]
    assert steps[0].action.point[0] < 300
    assert control.element.attributes["id"] == ":r12:"
