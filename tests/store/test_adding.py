"""Shots that the user adds, and the files of trajectories."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

import pagetruth
from pagetruth.net.urls import parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.store.versions import newest_version
from tests.store.trajectories import ACTIONS, URL, VIEWPORT, made_up_screen, made_up_shot


@pytest.fixture(scope="module")
def shot():
    return made_up_shot("Find shoes", "Find boots")


@pytest.fixture
def dataset(project):
    with pagetruth.open_dataset(project.store, create=True) as opened:
        yield opened


def pictures(shot):
    return [
        [*(step.shot.screenshot for step in each.steps), each.end.screenshot]
        for each in shot.trajectories
    ]


@pytest.mark.parametrize("is_on_aws", [False, True])
def test_an_added_shot_is_read_back_with_its_trajectories(shot, tmp_path, request, is_on_aws):
    places = [tmp_path / "new"]
    if is_on_aws:
        name = request.getfixturevalue("aws")
        places = [f"s3://{name}/set", f"dynamodb://{name}"]
        with pagetruth.Dataset.at(*places) as empty:
            empty.store.provision()
            empty.index.provision()
    with pagetruth.open_dataset(*places, create=True) as dataset:
        dataset.add(shot)
        dataset.add(made_up_shot())
        (found,) = dataset.captures(trajectories=True, added=True, fit=True)
        assert found.row.trajectories == 2
        assert found.fit
        assert pictures(found) == pictures(shot)
        first, second = found.trajectories
        assert second.goal == "Find boots"
        assert [step.action for step in first.steps] == [action for action, _ in ACTIONS]
        assert first.steps[3].element.name == "Size"
        assert first.steps[4].element is None
        assert first.end.state.page == found.row.id
        assert first.steps[0].shot is second.steps[0].shot


def test_adders_at_once_neither_mix_nor_repeat_shots(shot, tmp_path):
    shots = [shot, made_up_shot("Find hats"), made_up_shot()]

    def add(own):
        with pagetruth.open_dataset(tmp_path, create=True) as dataset:
            return dataset.add(own).row.id

    with ThreadPoolExecutor(6) as threads:
        ids = list(threads.map(add, shots * 2))
    assert ids[:3] == ids[3:]
    with pagetruth.open_dataset(tmp_path) as dataset:
        found = {each.row.id: pictures(each) for each in dataset.captures(latest=True)}
    assert found == dict(zip(ids, map(pictures, shots), strict=False))


def test_an_added_shot_does_not_stand_in_for_a_crawl(dataset, shot):
    crawled = CaptureId.of(parse_url(URL).key, VIEWPORT.name)
    assert dataset.add(shot).row.capture_id.hash == crawled.hash
    assert newest_version(dataset.index, str(crawled)) is None


@pytest.mark.parametrize("url", ["about:blank", "file:///tmp/a.html", "data:text/html,<p>"])
def test_a_shot_need_not_be_from_the_web(dataset, url):
    assert dataset.add(made_up_shot(url=url)).row.site == "local"


def test_a_screen_can_be_added_without_its_page(dataset, shot):
    added = dataset.add(shot.trajectories[0].end)
    assert added.state.page == added.row.id
    assert added.screenshot == shot.trajectories[0].end.screenshot


@pytest.mark.parametrize(
    "change", [{"html": "other.html.gz"}, {"viewport": replace(VIEWPORT, name="a/b")}]
)
def test_a_record_cannot_choose_where_its_files_go(dataset, change):
    capture = made_up_screen()
    for name, value in change.items():
        setattr(capture.record, name, value)
    with pytest.raises(pagetruth.PagetruthError, match=r"not its file|invalid name"):
        dataset.add(pagetruth.Shot(capture))
    assert list(dataset.store.keys("data/")) == []


def test_adding_does_not_hide_that_an_index_was_lost(dataset, shot, project):
    dataset.add(shot)
    with pytest.raises(pagetruth.InputError, match="verify --repair"):
        pagetruth.open_dataset(project.store, project.store / "other.sqlite", create=True)
