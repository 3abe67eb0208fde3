"""No more than two states of a kind, on one page and among the workers of a site."""

import asyncio
import time

import pytest

from pagetruth.browser.states.looks import Look, digest
from pagetruth.browser.states.site_claims import SiteClaims
from pagetruth.frontier import Entry, Rules
from pagetruth.net.urls import parse_url
from pagetruth.store.captures import claims_folder
from pagetruth.store.files.folder import FolderStore

DATES = Look("tooltip date")
PAGE = """<style>.tip { display:none; position:absolute } time:hover + .tip { display:block }
ul { position:absolute; background:#fff }</style>MENUS ROWS<dialog id=box></dialog><script>
function rename(who) {
  fetch(`/pressed/${who}`);
  box.innerHTML = `<p>Choose another name for ${who}</p><input><button>Rename</button>`;
  box.showModal();
}</script>"""
MENU = """<span><button aria-haspopup=menu onclick="parentNode.lastChild.hidden ^= 1">{}</button>
<ul hidden><li><a href=/a>{}</a><li><a href=/b>{}</a></ul></span>"""
MENUS = [("Sort", "Newest", "Oldest"), ("Type", "Mine", "Theirs"), ("View", "List", "Board")]
ROW = """<tr><td><time class=tooltip>{0} days ago</time><div class=tip>{0} May 2024, 10:30</div>
<td><button aria-haspopup=dialog aria-label="Rename {1}" onclick="rename('{1}')">✎</button>"""


def test_rows_give_two_of_a_kind_and_each_menu_is_opened(capturer, site):
    rows = "".join(ROW.format(*row) for row in enumerate(["Ada", "Bo", "Cy", "Di"], 2))
    menus = "".join(MENU.format(*menu) for menu in MENUS)
    site["/"] = "<meta charset=utf-8>" + PAGE.replace("MENUS", menus).replace(
        "ROWS", f"<table>{rows}</table>"
    )
    states = capturer.capture(site.url(), states="all").states
    widgets = sorted(shot.state.widget for shot in states if shot.state.widget)
    assert widgets == ["dialog"] * 2 + ["menu"] * 3 + ["tooltip"] * 2
    assert sum(path.startswith("/pressed/") for path, _ in site.log) == 2


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def entry(page, viewport="desktop"):
    return Entry.listed(parse_url(f"https://mill.test/{page}"), viewport, Rules())


async def visit(store, page, viewport="desktop", ending="finish", trigger=None):
    """As a process of its own would. Says whether the page got a date's tooltip."""
    claims = await SiteClaims(store).for_page(entry(page, viewport))
    is_kept = await claims.take(trigger or page, DATES)
    if ending:
        await getattr(claims, ending)()
    return is_kept


def run(*arguments, **more):
    return asyncio.run(visit(*arguments, **more))


def test_the_count_outlasts_a_run_and_is_kept_for_each_viewport(store):
    assert [run(store, page) for page in "abc"] == [True, True, False]
    assert run(store, "c", "mobile")


def test_a_refreshed_page_keeps_its_kinds_and_gains_none(store):
    before = [run(store, page, trigger="date") for page in "abc"]
    assert [run(store, page, trigger="date") for page in "cab"] == [False, True, True]
    assert before == [True, True, False]


def test_workers_that_race_keep_no_more_than_two(store):
    async def race():
        return await asyncio.gather(*(visit(store, page) for page in "abcde"))

    assert 1 <= sum(asyncio.run(race())) <= 2


def test_a_page_that_fails_uses_up_nothing(store):
    run(store, "a", ending="withdraw")
    assert [run(store, page) for page in "bcd"] == [True, True, False]


def test_a_failed_refresh_leaves_the_earlier_capture_its_kinds(store):
    run(store, "a")
    run(store, "a", ending="withdraw")
    assert [run(store, page) for page in "bc"] == [True, False]


def test_the_claims_of_a_killed_worker_expire(store, monkeypatch):
    for page in "ab":
        run(store, page, ending=None)
    assert not run(store, "c")
    later = time.time() + 1000
    monkeypatch.setattr(time, "time", lambda: later)
    assert run(store, "d", trigger="c")


def test_a_control_that_is_known_to_repeat_is_skipped(store):
    for page in "abc":
        run(store, page)
    claims = asyncio.run(SiteClaims(store).for_page(entry("d")))
    assert not claims.is_free("c")
    assert claims.is_free("another control")


def test_the_files_of_earlier_releases_are_read(store):
    store.put(claims_folder("mill.test") + entry("a").id, f"{digest('notice')}\n0f".encode())
    claims = asyncio.run(SiteClaims(store).for_page(entry("b")))
    assert not claims.is_free("notice", most=1)
