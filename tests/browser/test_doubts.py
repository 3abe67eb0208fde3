"""Labels that pixels of one colour cannot check: map areas, failed fonts, specks, height."""

import pytest

from tests.browser.capturing import capture_all, element
from tests.support.targets import serve_pictures
from tests.support.web import Site

PAGE = """<!doctype html><meta name=viewport content="width=device-width"><style>
@font-face { font-family:Brand; src:url(/gone.woff2) }
@font-face { font-family:"Material Icons"; src:url(/gone-too.woff2) }
body { margin:0 } #glyph::before { content:"\\e001" } i { font-family:"Material Icons" }</style>
<img src=/eeeeee.png usemap=#plan style="display:block;margin:10px"><map name=plan>
<area id=rect href=/a alt=Hall coords="0,0,40,30">
<area id=circle href=/b shape=circle coords="90,30,20">
<area id=triangle href=/c shape=poly coords="0,40 50,40 0,90"></map>
<p id=plain>Words</p><p id=branded style="font-family:Brand,serif">Words</p>
<i id=ligature>menu</i><i id=glyph></i>
<div style="background:linear-gradient(red,blue)"><img id=spacer src=CLEAR width=90 height=90>
<img id=framed src=CLEAR width=90 height=90 style="border:4px solid"></div>
<div style="height:9000px"></div>""".replace(
    "CLEAR", '"data:image/gif;base64,R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAIBRAA7"'
)
SPECKS = """<body style="font:10px sans-serif"><span id=speck>.</span>
<span id=bullet style="font-size:24px">•</span> <span id=letter>i</span>"""


@pytest.fixture(scope="module")
def shots():
    with Site() as site:
        serve_pictures(site)
        site["/"], site["/specks"] = PAGE, SPECKS
        pages = {"page": (site.url(), "mobile"), "specks": site.url("/specks")}
        return capture_all(pages, screenshot_max_height="5000css")


@pytest.fixture
def shot(shots):
    return shots["page"]


def test_the_areas_of_a_map_are_links_where_the_picture_shows_them(shot):
    boxes = {"rect": (20, 20, 80, 60), "circle": (160, 40, 80, 80), "triangle": (20, 100, 100, 40)}
    for name, box in boxes.items():
        area = element(shot, name)
        assert area.category == "link"
        assert tuple(area.visible_box) == pytest.approx(box, abs=1)
    assert element(shot, "rect").name == "Hall"


def test_a_failed_font_makes_its_glyphs_uncertain(shot):
    doubts = [element(shot, name).uncertain for name in ("plain", "branded", "ligature")]
    assert doubts == [None, "fallback_font", "not_loaded"]
    assert shot.record.elements[element(shot, "glyph").id + 1].uncertain == "not_loaded"


def test_the_height_limit_can_be_in_css_pixels(shot):
    assert shot.record.screenshot.height == 10000
    assert "cut" in shot.record.flags


def test_a_speck_between_links_gets_no_label_but_a_bullet_does(shots):
    shot = shots["specks"]
    speck, bullet, letter = (element(shot, name) for name in ("speck", "bullet", "letter"))
    assert speck.lines == []
    assert speck.hidden == "no_ink"
    assert len(bullet.lines) == 1
    assert len(letter.lines) == 1


def test_a_clear_pixel_is_no_picture_however_large_it_is_drawn(shot):
    assert element(shot, "spacer").hidden == "transparent"
    assert element(shot, "framed").visible_box
