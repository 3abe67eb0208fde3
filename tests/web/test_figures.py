"""The app's filters, and its figures, which agree with each other and with the commands."""

import json
import shlex
from collections import Counter
from datetime import UTC, datetime

import pytest
import requests
from parsel import Selector
from playwright.sync_api import expect

from pagetruth.frontier import PageResult, Plan, Politeness, open_frontier
from pagetruth.frontier.status import result_of
from pagetruth.net.urls import parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Reason
from pagetruth.records.rows import Label, Score, Unfit
from pagetruth.store.dataset import Dataset
from tests.store.labelling import put_label
from tests.store.samples import row
from tests.web.browsing import PHONE

FIT, UNFIT = Score(0.9, True, "model"), Score(0.1, False, "model", ("little text",))
ATTEMPTS = {
    "bakery.com/": [UNFIT, UNFIT, *[FIT] * 9],
    "bakery.com/blank": [UNFIT],
    "bakery.com/gone": [Reason.HTTP_ERROR],
    "bakery.com/slow": [Reason.TIMEOUT],
    "bakery.com/stale": [FIT, Reason.HTTP_ERROR],
    "bakery.com/mended": [Reason.DAMAGED, FIT],
    "mybakery.com/": [FIT],
    "shop.org/gone": [Reason.HTTP_ERROR],
    "shop.org/private": [Reason.ROBOTS_DISALLOWED],
}
"""Each URL's rows, oldest first."""
COLUMNS = {"mybakery.com/": {"topic": "food"}, "bakery.com/blank": {"owner": "food"}}
OUTCOMES = {"Captured": "4", "Scored as fit": "75%", "Failed": "4", "Skipped": "1"}


def id_of(url, version=1):
    return str(CaptureId.of(parse_url(url).key, "desktop").at_version(version))


def put_rows(index, url):
    """Gives the result of the last."""
    address = parse_url(url)
    for version, end in enumerate(ATTEMPTS[url], 1):
        is_score = isinstance(end, Score)
        failure = {} if is_score else {"reason": end, "outcome": end.outcome, "record": None}
        own = {"site": address.site, "url": address.url, "columns": COLUMNS.get(url)}
        index.put(last := row(id_of(url, version), **own, **failure))
        if is_score:
            index.put_score(last.id, end)
    return PageResult(result_of(last, end if is_score else None), last.time.timestamp())


@pytest.fixture
def index(project):
    with Dataset.at(project.store) as dataset:
        dataset.index.provision()
        yield dataset.index


@pytest.fixture
def frontier(project, index):
    frontier = open_frontier(str(project.store / "frontier.sqlite"), Politeness(0, 9))
    for url in ATTEMPTS:
        frontier.add([parse_url(url)], Plan(0, 0, ("desktop",)))
        frontier.finish(*frontier.lease(1), ending=put_rows(index, url))
    yield frontier
    frontier.close()


@pytest.fixture
def origin(project, frontier):
    with project.serving(SERVE_WORKER=False) as origin:
        yield origin


def get(url, **query):
    answer = requests.get(url, params=query)
    answer.raise_for_status()
    return Selector(answer.text)


def figures_at(url):
    tiles = get(url).css(".figures div")
    return {tile.css("dt::text").get(): tile.css("dd ::text").get() for tile in tiles}


def listed(page):
    return [url.removeprefix("https://") for url in page.locator("li strong").all_inner_texts()]


@pytest.mark.parametrize("path", ["/", "/failures"])
def test_after_back_the_form_shows_the_filter_of_its_results(origin, page, path):
    page.goto(f"{origin}{path}?site=shop.org")
    page.get_by_label("Site or URL").fill("bakery.com")
    page.get_by_label("Reason").select_option(index=1)
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url("**/*site=bakery.com*")
    page.go_back()
    expect(page.get_by_label("Site or URL")).to_have_value("shop.org")
    assert page.get_by_label("Reason").evaluate("select => select.selectedIndex") == 0


def test_the_gallery_takes_half_a_seed_cell_and_part_of_a_name(origin):
    def found(**query):
        return set(get(origin, **query).css(".cards .address:not(.quiet)::text").getall())

    assert found(column="topic") == {"mybakery.com/"}
    assert found(value="food") == {"mybakery.com/", "bakery.com/blank"}
    assert found(column="owner", value="food") == {"bakery.com/blank"}
    assert found(site="MyBak") == {"mybakery.com/"}
    assert found(site="www.mybakery.c") == {"mybakery.com/"}
    assert found(site="bakery") == found()
    assert found(site="bakery.com") == found() - {"mybakery.com/"}
    assert found(site="%") == set()


def test_outcomes_agree_everywhere_while_urls_are_queued_again(project, frontier, origin):
    assert frontier.requeue(map(id_of, ATTEMPTS)) == len(ATTEMPTS)
    rows = [json.loads(line) for line in project.run("pages").stdout.splitlines()]
    assert Counter(each["outcome"] for each in rows) == {"captured": 4, "failed": 4, "skipped": 1}
    for path in ("/status", "/overview"):
        assert figures_at(origin + path).items() >= OUTCOMES.items()
    status = requests.get(f"{origin}/api/status").json()
    assert status["failed"] == {"http_error": 3, "timeout": 1}
    assert json.loads(project.run("status", "--json").stdout) == status
    assert "pagetruth_captured 4.0" in requests.get(f"{origin}/metrics").text


def test_status_can_do_without_the_index(project, frontier):
    frontier.requeue([id_of("bakery.com/slow")])
    asked = project.run("status", "--json", "--frontier-only")
    assert json.loads(asked.stdout)["failed"] == {"http_error": 3}
    forced = project.run("status", "--json", INDEX_URI=project.folder / "none.sqlite")
    assert forced.stdout == asked.stdout
    assert "Only finished URLs are counted. There is no index" in forced.stderr


def test_a_url_that_is_set_aside_is_not_said_to_await_a_score(project, frontier, origin):
    frontier.requeue([id_of("shop.org/gone")])
    frontier.postpone(*frontier.lease(1))
    assert figures_at(f"{origin}/status")["Set aside"] == "1"
    assert "1  until a login is renewed or" in project.run("status").stdout


def test_the_reasons_for_unfit_captures_follow_labels(index, origin):
    def label(page_id, reason):
        own = Label(fit=not reason, reason=reason, by="model", time=datetime.now(UTC))
        put_label(index, page_id, own)

    label(id_of("bakery.com/"), None)
    label(id_of("bakery.com/blank"), Unfit.BLANK)
    label(id_of("mybakery.com/"), Unfit.BLANK)
    cells = get(f"{origin}/overview").css("[aria-label='Why captures are unfit'] td::text")
    assert cells.getall() == ["Blank or loading", "2", "Little text", "1"]


def test_chart_text_can_be_read_on_a_phone(origin, new_page):
    page = new_page(**PHONE)
    page.goto(f"{origin}/overview")
    sizes = page.locator(".charts text").evaluate_all(
        """all => all.map((text) => {
          const { a, b } = text.getScreenCTM();
          return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
        })"""
    )
    assert min(sizes) >= 12


def test_failures_tell_urls_without_a_capture_from_failed_refreshes(origin, page):
    page.goto(f"{origin}/failures")
    expect(page.get_by_role("heading")).to_have_text("3 URLs without a capture")
    assert listed(page) == ["shop.org/gone", "bakery.com/slow", "bakery.com/gone"]
    page.get_by_role("link", name="1 URL with only an earlier capture").click()
    expect(page.get_by_role("button", name="Requeue all 1")).to_be_visible()
    assert listed(page) == ["bakery.com/stale"]
    page.get_by_role("link", name="See its capture").click()
    expect(page.get_by_role("heading")).to_have_text("1 capture")
    expect(page.locator("main")).not_to_contain_text("has no capture")


def test_a_url_requeues_only_itself_and_the_command_names_the_store(
    project, frontier, origin, page
):
    page.goto(f"{origin}/failures?site=https://bakery.com/gone")
    page.get_by_role("button", name="Requeue all 1").click()
    expect(page.get_by_role("status")).to_contain_text("Queued 1 URL again")
    assert frontier.counts().waiting == 1
    command = shlex.split(page.locator("code").inner_text())
    assert command == ["pagetruth", "crawl", "dom", "-s", f"STORE_URI={project.store}"]
    page.get_by_role("link", name="See all of bakery.com").click()
    expect(page.get_by_role("button", name="Requeue all 2")).to_be_visible()


def test_it_says_why_urls_were_not_requeued(frontier, origin, page):
    frontier.requeue([id_of("shop.org/gone")])
    frontier.postpone(*frontier.lease(1))
    frontier.requeue([id_of("bakery.com/slow")])
    frontier.forget("", [id_of("bakery.com/gone")])
    page.goto(f"{origin}/failures")
    page.get_by_role("button", name="Requeue all 3").click()
    for words in [
        "Queued 0 URLs",
        "1 is already in",
        "1 is set aside",
        "1 is not in this frontier",
    ]:
        expect(page.get_by_role("status")).to_contain_text(words)


def test_the_suggested_command_shows_no_password(project):
    with project.serving(FRONTIER_URI="redis://:secret@127.0.0.1:1/0") as origin:
        command = get(origin).css("code::text").get()
    assert command.endswith("-s FRONTIER_URI=...")
