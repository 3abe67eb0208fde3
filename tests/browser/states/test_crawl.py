"""States in a store: crawling, resuming, checking, exporting and forgetting them."""

import json
import shutil
import signal

import pytest
import requests

import pagetruth
from tests.support.project import Project
from tests.support.web import Site, rich_page

MENU = """<nav><button aria-haspopup=menu onclick="list.hidden = !list.hidden">Flours</button>
<div id=list hidden style="position:absolute;padding:9px;background:#fff">Rye and oats</div>"""
GUIDE = (
    """<button type=button onclick="box.showModal()">Guide</button><dialog id=box>{}</dialog><h2>"""
)
SMALL_PAGE = f"{MENU}</nav>{GUIDE.format('Of the flours')}Flours"


def page(name, *links):
    return rich_page(*links).replace("<nav>", MENU).replace("<h2>", GUIDE.format(name), 1)


def widgets(shot):
    return sorted(state.state.widget for state in shot.states if state.state.widget)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """First without states, and then with them."""
    project = Project(tmp_path_factory.mktemp("states"))
    with Site() as site:
        site["/"], site["/next"] = page("Of the front page", "/next"), page("Of the next page")
        project.crawl(site.url())
        project.crawl(site.url(), states="all")
        project.crawl(site.url(), states="open", states_per_page=8)
        yield project, site


@pytest.fixture
def copy(crawled, project):
    shutil.copytree(crawled[0].store, project.store)
    return project


def latest(project):
    shots = pagetruth.open_dataset(project.store).captures(latest=True)
    return sorted(shots, key=lambda shot: shot.row.url)


def test_a_sites_menu_is_opened_once_and_a_page_keeps_one_line(crawled):
    project, site = crawled
    assert list(map(widgets, latest(project))) == [["dialog", "menu"], ["dialog"]]
    assert [row["states"] for row in project.rows()] == [len(s.states) for s in latest(project)]
    assert site.hits("/") == 2
    assert site.hits("/next") == 2


def test_a_refreshed_page_gets_its_states_again(crawled, copy):
    copy.crawl(crawled[1].url("/next"), depth=0, refresh="0s")
    shot = latest(copy)[1]
    assert shot.row.capture_id.version == 3
    assert widgets(shot) == ["dialog"]


def test_verify_knows_states_and_forget_removes_them(crawled, copy):
    (copy.store / "index.sqlite").unlink()
    assert copy.run("verify", "--repair").returncode == 0
    assert list(map(widgets, latest(copy))) == [["dialog", "menu"], ["dialog"]]
    next(copy.store.glob("data/*/*.s02.png")).write_bytes(b"half")
    found = copy.run("verify")
    assert found.returncode == 1
    assert "The screenshot is damaged" in found.stdout
    assert copy.run("forget", "127.0.0.1", "--yes").returncode == 0
    assert [*copy.store.glob("data/*/*"), *copy.store.glob("shown/*/*")] == []


def test_an_export_keeps_open_widgets_with_what_came_before(crawled, tmp_path):
    done = crawled[0].run("export", "webdataset", tmp_path / "set", "--states")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "set" / "sources.jsonl").read_text().splitlines()
    sources = {source["id"]: source for source in map(json.loads, lines)}
    opened = [s["state"] for s in sources.values() if s["state"] and s["state"]["widget"]]
    # The second page is itself a duplicate of the first.
    assert sum(source["state"] is None for source in sources.values()) == 1
    assert sorted(state["widget"] for state in opened) == ["dialog", "dialog", "menu"]
    assert all(state["before"] in sources for state in opened)
    assert len({source["split"] for source in sources.values()}) == 1


def test_states_over_http(project, site):
    site["/"] = SMALL_PAGE
    with project.serving(ALLOWED_NETWORKS="127.0.0.0/8") as origin:

        def ask(**more):
            return requests.post(f"{origin}/api/capture", params={"url": site.url(), **more})

        assert "not 'press'" in ask(states="press").json()["error"]
        assert "states" not in ask().json()
        states = ask(states="open").json()["states"]
        assert ask(states="open").json()["states"] == states
        last = requests.get(states[-1]["record"]).json()
        assert last["state"]["kind"] == "open"
        assert last["state"]["number"] == len(states)
        assert requests.get(states[-1]["screenshot"]).content.startswith(b"\x89PNG")
        assert requests.get(states[0]["record"].replace("/1/", "/9/")).status_code == 404
    assert site.hits("/") == 2


@pytest.mark.parametrize("kind", ["folder", "aws"])
def test_a_kill_among_the_states_leaves_no_orphan_and_no_double(project, site, request, kind):
    site["/"], places = SMALL_PAGE, [project.store]
    if kind == "aws":
        name = request.getfixturevalue("aws")
        places = [f"s3://{name}", f"dynamodb://{name}"]
        project.settings |= dict(zip(("STORE_URI", "INDEX_URI"), places, strict=True))
        project.run("provision")
    dying = json.dumps({"tests.browser.states.dying.Die": 1})
    with project.start_crawl(site.url(), states="all", depth=0, EXTENSIONS=dying) as crawl:
        assert crawl.wait() == -signal.SIGKILL
    site["/"] = "Nothing is left to open."
    project.crawl()

    dataset = pagetruth.open_dataset(*places)
    (shot,) = dataset
    assert [state.state.kind for state in shot.states] == ["scroll"]
    assert shot.row.states == 1
    assert len(list(dataset.store.keys("data/"))) == 6


def test_a_page_that_is_dropped_after_its_capture_uses_up_no_kind(project, site):
    site["/"] = SMALL_PAGE
    dropping = json.dumps({"tests.browser.states.dying.Drop": 1})
    project.crawl(site.url(), states="open", depth=0, ITEM_PIPELINES=dropping)
    assert [row["outcome"] for row in project.rows()] == ["skipped"]
    assert list(project.store.glob("shown/*/*")) == []
