"""A session's actions and policies, judged by what it then observes."""

from datetime import UTC, datetime

import pytest

from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.session.offline import GivenAnswers
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason
from pagetruth.records.recording import Exchange
from pagetruth.store.captures import decode_image
from tests.support.web import Answer

pytestmark = pytest.mark.browser

HEAD = """<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">
<p id=out style="position:fixed;right:0;top:0;margin:0">nothing</p>
<script>say = (words) => { out.textContent = words }</script>"""
RED = (255, 0, 0)


@pytest.fixture
def visit(new_session, site):
    def visit(body, **options):
        site["/"] = HEAD + body
        session = new_session(**options)
        session.go_to(site.url())
        return session

    return visit


def by_id(capture):
    return {element.attributes.get("id"): element for element in capture.record.elements}


def point_of(session, name):
    """In CSS pixels."""
    capture = session.observe()
    x, y, width, height = by_id(capture)[name].visible_box
    scale = capture.record.viewport.scale
    return (x + width / 2) / scale, (y + height / 2) / scale


def said(session):
    return by_id(session.observe())["out"].text


def colour_in(capture, name):
    x, y, width, height = by_id(capture)[name].visible_box
    image = decode_image(capture.screenshot)
    return {image.getpixel(at) for at in [(x + 1, y + 1), (x + width - 2, y + height - 2)]}


@pytest.mark.parametrize(("viewport", "pointer"), [("desktop", "mouse"), ("mobile", "touch")])
def test_a_click_is_real_and_its_late_effect_is_awaited(visit, site, viewport, pointer):
    site["/late"] = Answer("late", delay=0.3)
    session = visit(
        """<button id=go style="margin:200px 50px">Go</button><script>
        go.onclick = (event) => setTimeout(async () => say(
          [event.isTrusted, event.pointerType, await (await fetch("/late")).text()]), 600)
        </script>""",
        viewport=viewport,
    )
    session.click(point_of(session, "go"))
    assert said(session) == f"true,{pointer},late"


def test_a_hover_lasts_until_the_pointer_moves(visit):
    session = visit("""<style>b { display: none } p:hover b { display: inline }</style>
        <p id=menu style="margin:200px">Menu <b id=item>Item</b></p>""")
    session.hover(point_of(session, "menu"))
    assert "item" in {name for name, e in by_id(session.observe()).items() if e.visible_box}
    session.hover((5, 600))
    assert "item" not in {name for name, e in by_id(session.observe()).items() if e.visible_box}


@pytest.mark.parametrize("viewport", ["desktop", "mobile"])
def test_the_wheel_moves_the_box_under_it_or_else_the_page(visit, viewport):
    session = visit(
        """<body style="margin:0;height:4000px">
        <div style="height:200px;overflow:auto"><div style="height:900px;padding-top:350px">
          <div id=inner style="height:20px;background:red"></div></div></div>
        <div id=low style="margin-top:1000px;height:20px;background:red"></div>""",
        viewport=viewport,
    )
    session.scroll((100, 100), (0, 300))
    capture = session.observe()
    scale = capture.record.viewport.scale
    assert by_id(capture)["inner"].visible_box[1] == 50 * scale
    session.scroll((100, 400), (0, 1000))
    capture = session.observe()
    assert by_id(capture)["low"].visible_box[1] == 200 * scale
    assert colour_in(capture, "low") == {RED}


def test_a_page_scrolled_sideways_is_observed_there(visit):
    session = visit("""<body style="margin:0;width:4000px">
        <div id=far style="margin:50px 0 0 1500px;width:40px;height:40px;background:red"></div>""")
    session.scroll((100, 400), (1000, 0))
    capture = session.observe()
    assert by_id(capture)["far"].visible_box[0] == 500
    assert colour_in(capture, "far") == {RED}


def test_keys_scroll_the_page_unless_a_field_takes_them_or_it_is_locked(visit):
    session = visit("""<body style="height:4000px"><input id=field style="position:fixed">
        <button id=lock style="position:fixed;top:99px"
          onclick="document.body.style.overflow = 'hidden'">Lock</button>""")
    session.press("PageDown")
    assert session.scrolled() == 700
    session.click(point_of(session, "field"))
    session.press("End")
    assert session.scrolled() == 700
    session.click(point_of(session, "lock"))
    session.scroll((600, 400), (0, 120))
    assert session.scrolled() == 700


def test_a_listener_can_cancel_the_wheel(visit):
    session = visit("""<body style="height:4000px"><script>addEventListener("wheel", (event) => {
        event.preventDefault(); setTimeout(() => say([event.deltaY, scrollY]), 500)
        }, { passive: false })</script>""")
    session.scroll((600, 400), (0, 120))
    assert said(session) == "120,0"


def test_text_is_typed_key_by_key_and_keys_edit_it(visit):
    session = visit("""<input id=first style="margin:99px"><input id=second><script>let keys = 0;
        onkeydown = () => keys++;
        oninput = () => say(`${first.value}|${second.value}|${keys}`)</script>""")
    session.click(point_of(session, "first"))
    session.type("Zoë a+b.")
    assert said(session) == "Zoë a+b.||7"
    for key in ("Backspace", "Home", "Delete", "Tab", "x", "Shift+Tab", "End", "+"):
        session.press(key)
    assert said(session) == "oë a+b+|x|16"
    session.press("Control+a")
    session.type("日本")
    assert said(session) == "日本|x|18"


def test_an_option_is_chosen_in_the_page_and_in_a_frame(visit, site):
    select = """<select id={} onchange="top.say(this.value)">
        <option>Wheat<option value={}>Rye</select>"""
    site["/frame"] = select.format("framed", "inner")
    session = visit(f"""<body style="height:4000px"><div style="margin-top:1000px">
        {select.format("own", "outer")}<iframe src=/frame></iframe></div>""")
    session.scroll((900, 400), (0, 800))
    session.select(point_of(session, "own"), "Rye")
    assert said(session) == "outer"
    session.select(point_of(session, "framed"), "Rye")
    assert said(session) == "inner"


def test_a_frame_without_scripts_holds_up_no_action(visit):
    session = visit('<body style="height:4000px"><iframe sandbox srcdoc=Hi></iframe>', deadline=20)
    session.scroll((600, 400), (0, 120))
    assert session.scrolled() == 120


def test_an_action_that_cannot_be_done_says_why_and_the_session_goes_on(visit):
    session = visit(
        """<select id=bread><option>Wheat<option disabled>Rye</select>
        <select id=off disabled><option>Rye</select>""",
        viewport="mobile",
    )
    for action, cause in [
        (lambda: session.select(point_of(session, "bread"), "Rye"), "no such option"),
        (lambda: session.select(point_of(session, "off"), "Rye"), "is disabled"),
        (lambda: session.select((200, 400), "Rye"), "no native select"),
        (lambda: session.press("Return"), "no key 'Return'"),
        (lambda: session.press("a+b"), "can be held down"),
        (lambda: session.hover((9, 9)), "no pointer"),
        (session.go_back, "no page to go back to"),
    ]:
        with pytest.raises(InputError, match=cause):
            action()
    assert said(session) == "nothing"


def test_links_forms_scripts_and_history_lead_to_other_documents(visit, site):
    site["/search"] = Answer(HEAD + "<form action=/found><input id=q name=q></form>", delay=0.3)
    site["/found?q=rye"] = HEAD + (
        """<button id=on onclick="setTimeout(() => { location = '/last#end' }, 500)">On</button>
        <script>setTimeout(say, 800, "found")</script>"""
    )
    site["/last"] = HEAD + '<p id=end style="margin:3000px 0;background:red">.</p>'
    session = visit("<a id=link href=/search>Search</a>")
    session.click(point_of(session, "link"))
    assert session.observe().record.final_url == site.url("/search")
    session.click(point_of(session, "q"))
    session.type("rye")
    session.press("Enter")
    assert said(session) == "found"
    session.click(point_of(session, "on"))
    assert by_id(session.observe())["end"].visible_box[1] == 0
    session.go_back()
    assert session.observe().record.final_url == site.url("/found?q=rye")
    session.go_to(site.url())
    assert "link" in by_id(session.observe())


def test_the_limit_on_redirects_is_for_each_action(visit, site, monkeypatch):
    monkeypatch.setattr("pagetruth.browser.tab.documents.MAX_DOCUMENTS", 2)
    site["/next"] = HEAD + "<script>say('next')</script>"
    session = visit("First")
    for path in ("/next", "/", "/next"):
        session.go_to(site.url(path))
    assert said(session) == "next"


def test_a_link_is_held_to_the_address_guard(visit, other_site):
    session = visit(f"<a id=link href={other_site.url()}>Elsewhere</a>")
    with pytest.raises(PageError) as failure:
        session.click(point_of(session, "link"))
    assert failure.value.reason is Reason.ADDRESS_BLOCKED
    assert other_site.log == []


def test_the_gate_keeps_the_page_and_lets_out_only_gets(visit, site):
    site["/read"] = "read"
    session = visit("""<a id=link href=/next>Next</a> <button id=go>Go</button><script>
        go.onclick = async () => {
          fetch("/write", { method: "POST" }); say(await (await fetch("/read")).text()) }
        </script>""")
    session.restrict(NetworkGate(Connector(), checks_certificates=True))
    session.click(point_of(session, "link"))
    session.click(point_of(session, "go"))
    assert said(session) == "read"
    assert site.hits("/write") == 0
    assert site.hits("/next") == 0
    with pytest.raises(InputError, match="keeps it on its page"):
        session.go_to(site.url("/next"))


def test_given_answers_are_all_that_a_page_gets_and_its_scripts_do_not_run(new_session, site):
    html = f"""{HEAD}<meta http-equiv=refresh content="0;/next"><script>say("ran")</script>
        <link rel=stylesheet href=/given.css><link rel=stylesheet href=/other.css>
        <div id=box style="height:50px"></div>"""
    sheet = Exchange(
        url=site.url("/given.css"),
        time=datetime.now(UTC),
        status=200,
        headers=[("content-type", "text/css")],
        body=b"div { background: red }",
    )
    policy = GivenAnswers(html, {sheet.url: sheet}.get)
    session = new_session(policy=policy)
    session.go_to(site.url())
    capture = session.observe()
    assert by_id(capture)["out"].text == "nothing"
    assert colour_in(capture, "box") == {RED}
    assert site.url("/other.css") in policy.refused
    assert site.log == []
