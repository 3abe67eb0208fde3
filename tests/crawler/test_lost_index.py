"""A crawl never writes over captures that its index has lost."""

import pytest

from crawler.run.checks import refuse_lost_index
from pagetruth.frontier import Plan, Politeness, open_frontier
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import StorageError
from pagetruth.store.dataset import Dataset

PAGE, PLAN = parse_url("https://example.com/"), Plan(0, 0, ("desktop",))
(ID,) = PLAN.ids_of(PAGE)


@pytest.fixture
def places(tmp_path):
    with Dataset.at(tmp_path) as dataset:
        dataset.store.check()
        dataset.index.check()
        frontier = open_frontier(str(tmp_path / "frontier.sqlite"), Politeness(0, 3))
        yield dataset.store, dataset.index, frontier
        frontier.close()


@pytest.mark.parametrize("ending", [".json", ".json.gz", ".s01.json", "-2.json"])
def test_a_capture_that_neither_knows_is_refused(places, ending):
    places[0].put(f"data/example.com/{ID}{ending}", b"{}")
    with pytest.raises(StorageError, match="verify --repair"):
        refuse_lost_index(*places)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_first_capture_may_still_lack_its_row(places, is_killed):
    store, _, frontier = places
    frontier.add([PAGE], PLAN)
    (lease,) = frontier.lease(1)
    for ending in (".s01.json", ".json"):
        store.put(f"data/example.com/{ID}{ending}", b"{}")
    if is_killed:
        frontier.release(lease)
    refuse_lost_index(*places)


@pytest.mark.parametrize("name", [f"{ID}.png", f"{ID}~00000000.json"])
def test_half_a_capture_or_a_spiders_own_is_no_reason_to_refuse(places, name):
    places[0].put(f"data/example.com/{name}", b"")
    refuse_lost_index(*places)


def test_a_crawl_is_refused_until_repaired_and_then_resumes_without_a_frontier(project, site):
    def lose(name):
        for file in project.store.glob(f"{name}.sqlite*"):
            file.unlink()

    site["/"], project.settings["SCORER_URI"] = "First", "none"
    project.crawl(site.url())
    (path,) = project.record_paths()
    site["/"], record = "Second", path.read_bytes()
    lose("index")
    lose("frontier")
    assert "verify --repair" in project.crawl(site.url(), status=1).stderr

    assert project.run("verify", "--repair").returncode == 0
    lose("frontier")
    project.crawl(site.url())
    assert path.read_bytes() == record
    assert site.hits("/") == 1
