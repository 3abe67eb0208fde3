"""Analytics and advertising. The third party is a second server on loopback."""

import pytest
from warcio import ArchiveIterator

import pagetruth
from tests.support.web import Answer, Site, rich_page

RULES = "! A list\n/track/*\n@@/track/needed.js\n"
SCRIPT = "text/javascript"
WALL = """<div id=wall hidden style="position:fixed;inset:0;background:#fff">
Please turn off your ad blocker to read on.</div>
<script src="THIRD/track/a.js" onerror="wall.hidden = false"></script>"""
WITHHELD = {
    "never drawn": '<script src="THIRD/track/a.js"'
    """ onload="document.body.append('Bread '.repeat(99))"></script>""",
    "veiled": rich_page() + "<style>body { opacity: 0 }</style>"
    '<script src="THIRD/track/a.js" onload="document.body.style.opacity = 1"></script>',
    "walled": rich_page() + WALL,
}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    (path := tmp_path_factory.mktemp("lists") / "rules.txt").write_text(RULES)
    return path


@pytest.fixture(scope="module")
def capturer(rules):
    with pagetruth.Capturer(block_lists=[rules], allowed_networks="127.0.0.2") as kept:
        yield kept


@pytest.fixture
def third():
    with Site("127.0.0.2") as served:
        served["/track/a.js"] = served["/track/needed.js"] = Answer("", kind=SCRIPT)
        yield served


def tracking_page(third):
    return rich_page() + (
        '<script src="THIRD/track/a.js"></script><script src="THIRD/track/needed.js"></script>'
        '<script src="/track/own.js"></script><script src="THIRD/widget.js"></script>'
        '<img id=ad src="THIRD/track/ad.png" alt="An ad" width=300 height=90>'
        '<iframe src="THIRD/track/frame"></iframe><script>'
        "fetch('THIRD/track/fetch'); navigator.sendBeacon('THIRD/track/beacon');"
        "x = new XMLHttpRequest; x.open('GET', 'THIRD/track/xhr'); x.send()</script>"
    ).replace("THIRD", third.url(""))


def test_only_the_third_party_s_listed_requests_are_blocked(capturer, site, third):
    site["/"] = tracking_page(third)
    record = capturer.capture(site.url()).record
    assert {path for path, _ in third.log} == {"/track/needed.js", "/widget.js"}
    assert site.hits("/track/own.js") == site.hits("/") == 1
    assert record.blocking.hosts == {"127.0.0.2": 6}
    assert record.blocking.lifted is False
    [ad] = [e for e in record.elements if e.attributes.get("id") == "ad"]
    assert ad.visible_box is None, "it shows no broken picture"


@pytest.mark.parametrize("name", WITHHELD)
def test_a_page_that_is_withheld_is_loaded_again_with_its_trackers(capturer, site, third, name):
    site["/"] = "<body>" + WITHHELD[name].replace("THIRD", third.url(""))
    record = capturer.capture(site.url()).record
    assert record.blocking.lifted is True
    assert site.hits("/") == 2
    assert third.hits("/track/a.js") == 1
    assert not record.flags
    assert sum(len(e.text) for e in record.elements if e.lines) > 200


def test_a_veil_that_lifts_by_itself_needs_no_tracker(capturer, site, third):
    site["/"] = rich_page() + (
        f'<script src="{third.url("/track/a.js")}"></script><script>'
        "const {style} = document.body;"
        "style.opacity = 0; setTimeout(() => style.opacity = 1, 4000)</script>"
    )
    record = capturer.capture(site.url()).record
    assert record.flags == []
    assert record.blocking.lifted is False
    assert third.log == []


def test_a_crawl_blocks_unless_told_not_to_and_archives_nothing_made_up(
    project, site, third, rules
):
    site["/"] = tracking_page(third)
    project.settings["ALLOWED_NETWORKS"] = "127.0.0.2"
    project.crawl(site.url(), depth=0, BLOCK_LISTS=rules, ARCHIVE=True)
    assert project.record(project.pages()[site.url()])["blocking"]["hosts"] == {"127.0.0.2": 6}
    (warc,) = project.store.glob("data/*/*.warc.gz")
    with warc.open("rb") as file:
        archived = {record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)}
    assert site.url() in archived
    assert third.url("/track/ad.png") not in archived

    project.crawl(site.url(), depth=0, refresh="0s", BLOCK_TRACKERS=False)
    assert project.record(project.pages()[site.url()])["blocking"] is None
    assert third.hits("/track/a.js") == third.hits("/track/beacon") == 1
