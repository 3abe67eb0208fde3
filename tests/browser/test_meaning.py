"""Categories, roles, names, states and click points."""

import pytest
from playwright.sync_api import sync_playwright

from pagetruth.browser.process.chromium import find_chromium
from tests.browser.capturing import record_of
from tests.support.targets import serve_pictures
from tests.support.web import Site

PAGE = """<!doctype html><meta charset=utf-8><style>
  .star::before { content:"★" } .price::after { content:" euros" } .empty::after { content:"" }
  .card { position:relative; width:200px; height:50px }
  .card a::after { content:""; position:absolute; inset:0 }
</style>
<h2 id=heading>Title</h2><p id=text>Words</p>
<nav id=navigation><ul id=list><li><a id=link href=#>Go <b>home</b><i hidden>no</i></a></ul></nav>
<a id=picture-link href=#><img id=image src=/eeeeee.png alt="A loaf"></a>
<svg id=icon width=20 height=20><circle cx=9 cy=9 r=9 /></svg><i id=glyph class=star></i>
<span id=price class=price>9</span><span id=clearfix class=empty></span>
<div id=background style="width:120px;height:60px;background:url(/eeeeee.png)"></div>
<div id=texture style="width:900px;height:20px;background:url(/eeeeee.png)"></div>
<video id=video poster=/eeeeee.png></video>
<table id=table><tr><th>A<td>1</table><table id=layout><tr><td>Only a cell</table>
<form id=form onsubmit="return false">
  <label>Town <input id=text_input value=Bern required></label>
  <label for=secret>Password</label><input id=secret type=password value=hunter2>
  <input id=shown-secret autocomplete=current-password value=hunter2 placeholder=Again>
  <input id=checkbox type=checkbox checked aria-labelledby="heading text">
  <input id=radio type=radio title=Small disabled>
  <select id=select aria-label=Size><option>S<option selected>M</select>
  <input id=submit type=submit>
  <input id=real type=checkbox checked hidden><label id=styled for=real>Remember me</label>
</form>
<button id=button aria-pressed=true><span aria-hidden=true>x</span>Bold</button>
<div id=listener style="width:90px">Listens</div>
<span id=pointer style="cursor:pointer">Points</span>
<div id=chart style="width:300px"><svg width=300 height=40></svg></div>
<div id=wrapper><button>Inner</button></div>
<details><summary id=summary>More</summary>Text</details>
<select id=several multiple size=2 title=Days><option>Monday<option>Friday</select>
<a id=anchor onclick="0">Top</a><svg style=display:none><symbol id=dot><title>Video</title>
<circle cx=9 cy=9 r=9 /></symbol></svg>
<a id=sprite href=#><svg width=20 height=20><use href=#dot /></svg></a>
<p id=mixed dir=rtl>שלום 12 עולם abc סוף</p>
<div id=dialog role=dialog>Hello</div>
<p style="width:90px">Some <a id=wrapped href=#>li nk</a> that goes on</p>
<div style="position:relative"><button id=half-blocked style="width:200px">Half</button>
  <div style="position:absolute;inset:0 auto 0 0;width:150px"></div></div>
<div class=card><button id=blocked>Under</button><a id=stretched href=#>Card</a></div>
<button id=no-pointer style="pointer-events:none">Off</button>
<div id=host></div><div style="height:1500px"></div><button id=far>Far down</button>
<script>
  listener.addEventListener("click", () => {});
  chart.addEventListener("click", () => {});
  wrapper.addEventListener("click", () => {});
  secret.value = "typed-" + "secret";
  host.attachShadow({mode: "closed"}).innerHTML = "<em>" + "shadowy</em>";
  document.head.appendChild(document.createElement("style")).sheet.insertRule("q{" + "color:red}");
</script>"""

CATEGORIES = {
    **{name: name for name in ["heading", "text", "navigation", "list", "link", "image", "icon"]},
    **{name: name for name in ["video", "table", "form", "text_input", "checkbox", "radio"]},
    **{name: name for name in ["select", "button", "dialog"]},
    **dict.fromkeys(["listener", "pointer", "submit", "summary"], "button"),
    **dict.fromkeys(["texture", "layout", "wrapper", "chart"]),
    "background": "image",
    "styled": "checkbox",
}
CONTROLS = {
    "link": ("link", "Go home", {}),
    "picture-link": ("link", "A loaf", {}),
    "text_input": ("textbox", "Town", {"required": True, "value": "Bern"}),
    "secret": ("textbox", "Password", {}),
    "shown-secret": ("textbox", "Again", {}),
    "checkbox": ("checkbox", "Title Words", {"checked": True}),
    "radio": ("radio", "Small", {"checked": False, "disabled": True}),
    "select": ("combobox", "Size", {"value": "M"}),
    "submit": ("button", "Submit", {}),
    "styled": ("checkbox", "Remember me", {"checked": True}),
    "button": ("button", "Bold", {"pressed": True}),
    "listener": ("button", "Listens", {}),
    "several": ("listbox", "Days", {}),
    "anchor": ("link", "Top", {}),
    "sprite": ("link", "Video", {}),
    "summary": ("button", "More", {"expanded": False}),
}


@pytest.fixture(scope="module")
def shot(capturer):
    with Site() as site:
        serve_pictures(site)
        site["/"] = PAGE
        yield capturer.capture(site.url())


@pytest.fixture(scope="module")
def record(shot):
    return record_of(shot)


@pytest.fixture
def by_id(record):
    return {e["attributes"].get("id"): e for e in record["elements"]}


def test_categories(by_id):
    assert {name: by_id[name]["category"] for name in CATEGORIES} == CATEGORIES


def test_controls_have_a_role_a_name_and_a_state(by_id):
    fields = ("role", "name", "state")
    assert {name: tuple(by_id[name][f] for f in fields) for name in CONTROLS} == CONTROLS
    assert "role" not in by_id["text"]


def test_pseudo_elements_that_show_something_are_elements(by_id, record):
    made = {e["parent"]: e for e in record["elements"] if e["tag"].startswith("::")}
    star, unit = made[by_id["glyph"]["id"]], made[by_id["price"]["id"]]
    assert star["tag"] == "::before"
    assert star["category"] == "icon"
    assert star["text"] == "★"
    assert unit["tag"] == "::after"
    assert unit["category"] == "text"
    assert unit["line_texts"] == ["euros"]
    assert by_id["clearfix"]["id"] not in made


def test_a_line_that_mixes_directions_is_in_the_order_of_reading(by_id):
    assert by_id["mixed"]["line_texts"] == ["שלום 12 עולם abc סוף"]


def test_a_link_is_as_large_as_its_picture(by_id):
    assert by_id["picture-link"]["visible_box"][3] >= by_id["image"]["visible_box"][3] == 60


def test_a_real_click_lands_on_each_control(by_id, record):
    controls = {name: e for name, e in by_id.items() if name and "role" in e and e["visible_box"]}
    assert {name for name, e in controls.items() if "click" not in e} == {"blocked", "no-pointer"}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=find_chromium(),
            headless=False,
            args=["--headless", "--hide-scrollbars"],
        ).new_page()
        page.set_viewport_size({"width": 1280, "height": 4000})
        page.goto(record["url"])
        page.evaluate(
            "addEventListener('pointerdown', e => window.hit = e.composedPath().map(n => n.id));"
            "addEventListener('click', e => e.preventDefault())"
        )
        for name, element in controls.items():
            if "click" in element:
                page.mouse.click(*element["click"])
                assert name in page.evaluate("hit")
                page.keyboard.press("Escape")


def test_the_html_is_as_rendered_and_no_password_is_kept(shot, record):
    html = shot.html
    assert html.startswith("<!DOCTYPE html><html>")
    assert '<template shadowrootmode="closed"><em>shadowy</em>' in html
    assert "q { color: red; }" in html
    for secret in ("hunter2", "typed-secret"):
        assert secret not in html + str(record)
