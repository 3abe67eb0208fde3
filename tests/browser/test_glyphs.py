"""Text that no font can draw, on a machine that has only a Latin one."""

import pytest

import pagetruth
from tests.browser.capturing import element
from tests.browser.fonts import font_file, only_fonts
from tests.support.web import Answer, Site

START = """<!doctype html><style>
@font-face { font-family:Thai; src:url(/thai.ttf) }
@font-face { font-family:Unused; src:url(/unused.ttf) }
@font-face { font-family:Emoji; src:url(/emoji.ttf) } #pseudo::before { content:"한" }</style>"""
MISSING = {
    "korean": "<h1 id=korean>안녕하세요</h1>",
    "mixed": "<p id=mixed>Price <b>in</b> 円</p>",
    "arabic": "<p id=arabic style='font:italic bold 14px monospace'>مرحبا</p>",
    "emoji": "<p id=emoji>Lunch 🍕</p>",
    "beyond": "<p id=beyond style='font-family:Thai'>สวัสดี 한</p>",
    "value": "<input id=value value=한글>",
    "placeholder": "<input id=placeholder placeholder=검색>",
    "button": "<input id=button type=submit value=확인>",
    "area": "<textarea id=area>한글</textarea>",
    "select": "<select id=select><option>한글</select>",
    "listed": "<select size=2><option id=listed>한글</select>",
    "svg": "<svg height=30><text id=svg y=20>한글</text></svg>",
    "framed": "<iframe height=50 srcdoc='<p id=framed>한글'></iframe>",
}
DRAWN = """<p>Plain, “quoted” – Ελληνικά, Русский €5 □ ■ ● ▲</p>
<p>Cafe\u0301 zero\u200bwidth\u200d\u2060\ufe0f\u00ad wide\u3000thin\u2009space</p>
<p style="font-family:Thai,Unused">สวัสดี</p><p style="font-family:Emoji">👨‍👩‍👧 🇩🇪 👍🏽 1️⃣ ❤️</p>
<p hidden>한글</p><p style="opacity:0">한글</p><p style="color:#fff">한글</p>
<p style="width:40px;overflow:hidden;white-space:nowrap">Only the start shows 한글</p>
<input type=password value=한글><input value=Typed placeholder=검색>
<select><option>A<option>한</select>
<details><summary>More</summary>한글</details><ul style="list-style:square"><li>Item</ul>
<p id=icon>Settings \ue123</p>"""
MENU = """<button aria-haspopup=menu aria-expanded=false aria-controls=menu
onclick="menu.hidden = false; this.ariaExpanded = true">Languages</button>
<div id=menu role=menu hidden><a role=menuitem href=/en>English</a>
<a role=menuitem href=/ko>한국어</a></div>"""


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    fonts = only_fonts(tmp_path_factory.mktemp("latin"), "LiberationSans-Regular.ttf")
    with pytest.MonkeyPatch.context() as patch, Site() as site:
        patch.setenv("FONTCONFIG_FILE", fonts)
        for name, file in {"thai": "NotoSansThai-Regular", "emoji": "NotoColorEmoji"}.items():
            site[f"/{name}.ttf"] = Answer(font_file(f"{file}.ttf").read_bytes(), kind="font/ttf")
        site["/missing"] = START + "".join(MISSING.values()) + "<p id=pseudo></p>"
        site["/drawn"], site["/menu"] = START + DRAWN, START + MENU
        with pagetruth.Capturer() as capturer:
            taken = {name: capturer.capture(site.url(f"/{name}")) for name in ("missing", "drawn")}
            taken["menu"] = capturer.capture(site.url("/menu"), states="open")
        return taken | {"unused font": site.hits("/unused.ttf")}


@pytest.mark.parametrize("name", MISSING)
def test_text_without_glyphs_is_uncertain(shots, name):
    assert element(shots["missing"], name).uncertain == "missing_glyphs"


def test_a_pseudo_element_without_glyphs_is_uncertain(shots):
    assert shots["missing"].record.elements[-1].tag == "::before"
    assert shots["missing"].record.elements[-1].uncertain == "missing_glyphs"


def test_its_page_is_flagged(shots):
    assert shots["missing"].record.flags == ["missing_glyphs"]


def test_text_that_is_drawn_or_unseen_raises_no_alarm(shots):
    record = shots["drawn"].record
    assert [e.text for e in record.elements if e.uncertain == "missing_glyphs"] == []
    assert record.flags == []


def test_a_missing_icon_is_uncertain_but_spares_its_page(shots):
    assert element(shots["drawn"], "icon").uncertain == "not_loaded"


def test_looking_for_glyphs_loads_no_font(shots):
    assert shots["unused font"] == 0


def test_only_the_state_that_shows_them_is_flagged(shots):
    assert shots["menu"].record.flags == []
    assert shots["menu"].states[-1].record.flags == ["missing_glyphs"]
