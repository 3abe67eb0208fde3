"""Shots that the user adds, and the files of trajectories."""

import shlex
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


def test_shots_of_one_name_are_versions(dataset, project):
    shots = [made_up_shot(goal, actions=ACTIONS[:1]) for goal in "abcde"]
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(lambda shot: dataset.add(shot, name="cart").row, shots[:4]))
    assert sorted(row.capture_id.version for row in rows) == [1, 2, 3, 4]
    newest, other = (dataset.add(shots[4], name=name).row for name in ("cart", "till"))
    assert dataset.add(shots[4], name="cart").row == newest
    assert [shot.row for shot in dataset.captures(latest=True)] == [newest, other]
    assert output(project, "verify") == "Checked 6 rows. All is in order.\n"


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


def output(project, *words, status=0):
    result = project.run(*words)
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr


def test_saved_shots_are_exported_by_following_the_advice(shot, project):
    same_name = [shot, made_up_shot("Find hats")]
    paths = [each.save(project.store) for each in same_name]
    made_up_shot("Alone", url="about:blank").trajectories[0].end.save(project.store)
    assert paths[0] != paths[1]
    target = project.folder / "out"
    advice = project.run("export", "coco", target).stderr.split("`")[1]
    assert advice in project.run("verify", "--repair").stderr
    assert "3 of 3" in output(project, *shlex.split(advice)[1:])
    output(project, "export", "coco", target)
    assert len((target / "sources.jsonl").read_text().splitlines()) == 3
    with pagetruth.open_dataset(project.store) as dataset:
        assert [pictures(dataset.add(each)) for each in same_name] == list(map(pictures, same_name))
    assert sorted(row["trajectories"] or 0 for row in project.rows()) == [0, 1, 2]


def test_a_damaged_saved_shot_is_named_and_the_others_are_added(shot, project):
    folder = project.folder / "saved"
    shot.save(folder).with_suffix(".t002.png").unlink()
    made_up_shot().save(folder)
    said = output(project, "add", folder, status=1)
    assert ".t002.png" in said
    assert "1 of 2" in said


def test_verify_mends_added_shots_without_a_frontier(dataset, project):
    project.settings["SCORER_URI"] = "none"
    shots = [made_up_shot(goal, actions=ACTIONS[:1]) for goal in "abcde"]
    whole, missing, broken, rowless, unfinished = (dataset.add(shot).row for shot in shots)
    assert output(project, "verify") == "Checked 5 rows. All is in order.\n"
    dataset.store.delete(missing.record.replace(".json", ".t002.json"))
    dataset.store.put(broken.record.replace(".json", ".t001.png"), b"no picture")
    dataset.index.delete(rowless.id)
    dataset.index.delete(unfinished.id)
    for ending in (".json", ".png", ".html.gz"):  # as after a crash: only its screens are there
        dataset.store.delete(unfinished.record.replace(".json", ending))
    said = output(project, "verify", "--repair", "--force")
    assert "2 captures with a missing or damaged file" in said
    assert " 0 URLs wait" in said
    assert [shot.row for shot in dataset] == [whole, rowless]
    assert {CaptureId.of_file(key).page for key in dataset.store.keys("data/")} == {
        whole.id,
        rowless.id,
    }
    assert dataset.add(shots[1]).row == missing


def test_an_added_shot_stays_fit_until_a_person_says_otherwise(dataset, project):
    page_id = dataset.add(made_up_shot(url="about:blank")).row.id
    assert "Scored 1 captures" in output(project, "rescore", "--follow")
    assert '"captured":1,' in output(project, "status", "--json")
    (found,) = dataset.captures(fit=True)
    assert not found.score.fit
    (project.folder / "labels.csv").write_text(f"id,label\n{page_id},unfit\n")
    output(project, "labels", "import", project.folder / "labels.csv")
    assert [shot.fit for shot in dataset.captures(fit=False)] == [False]


def test_a_forgotten_site_loses_its_screens_and_cannot_be_added(dataset, shot, project):
    dataset.add(shot)
    dataset.add(made_up_shot(url=f"{URL}?{'a' * 5000}"))
    other = dataset.add(made_up_shot(url="file:///shop.example.com/a.html")).row
    output(project, "forget", "shop.example.com", "--yes")
    assert {CaptureId.of_file(key).page for key in dataset.store.keys("data/")} == {other.id}
    with pytest.raises(pagetruth.InputError, match="forget --undo"):
        dataset.add(shot)
    output(project, "forget", "shop.example.com", "--undo")
    assert dataset.add(shot).row.trajectories == 2
