"""What is exported and what is left out, on made-up captures."""

import os
import random
import signal
from datetime import UTC, datetime

import msgspec
import psutil
import pytest
from PIL import Image, ImageOps

from benchmarks.export_memory import made_up_capture
from pagetruth.export.boxes import Target, cut_targets, joined_lines
from pagetruth.export.classes import read_classes
from pagetruth.records.errors import InputError
from pagetruth.records.rows import Label, Score
from pagetruth.store.processes import is_running
from tests.support import forking
from tests.support.waiting import wait_until


def test_a_label_overrides_the_score(dataset):
    def label(fit):
        return Label(fit=fit, by="test", time=datetime.now(UTC))

    poor = Score(0.1, False, "")
    for n, changes in enumerate(
        [
            {},
            {"score": poor},
            {"score": poor, "label": label(True)},
            {"label": label(False)},
            {"score": None},
        ]
    ):
        dataset.add(n, **changes)
    kept, filtered = dataset.export()
    assert list(kept) == [0, 2]
    assert filtered == {1: "unfit", 3: "labelled_unfit", 4: "unscored"}
    assert len(dataset.export(include_unfit=True)[0]) == 5


def test_only_the_latest_capture_is_taken(dataset):
    first, later = dataset.add(0), made_up_capture(dataset.folder, 1, "0.test")
    renamed = msgspec.structs.replace(later.row, id=f"{first.id}-2")
    dataset.index.copy_in([msgspec.structs.replace(later, row=renamed)])
    assert dataset.export()[1] == {0: "earlier"}
    assert set(dataset.export(include_earlier=True)[0]) == {0, 1}


def test_near_duplicates_are_found_by_image_and_by_layout(dataset):
    _, touched, recoloured, _ = (dataset.add(n, seed=seed) for n, seed in enumerate([7, 7, 7, 8]))
    for row, change in [
        (touched, lambda i: i.point(lambda v: v * 0.9 + 5)),
        (recoloured, ImageOps.invert),
    ]:
        path = (dataset.folder / row.record).with_suffix(".png")
        change(Image.open(path)).save(path)
    assert dataset.export()[1] == {1: "same_image", 2: "same_layout"}


def test_splits_go_by_site_stay_as_the_crawl_grows_and_share_no_duplicate(dataset):
    for n in range(60):
        dataset.add(n, f"{n % 20}.test")
    before, _ = dataset.export(shares=(1, 1, 1))
    assert set(before.values()) == {"train", "val", "test"}
    assert all(before[n] == before[n % 20] for n in before)
    for n in range(60, 90):
        dataset.add(n, seed=0)
    assert dataset.export(shares=(1, 1, 1))[0] == before
    after, _ = dataset.export(shares=(1, 1, 1), keep_duplicates=True)
    assert {after[n] for n in after if n >= 60} == {before[0]}


def test_a_damaged_capture_is_reported_and_does_not_use_up_the_cap(dataset, capsys):
    rows = [dataset.add(n, "one.test") for n in range(7)]
    order = [*dataset.export(per_site=6)[0]]
    rows = [rows[n] for n in order]
    (dataset.folder / rows[0].record).write_bytes(b'{"format": 1, "url": "\xff')
    (dataset.folder / rows[1].record).with_suffix(".png").unlink()
    cut = (dataset.folder / rows[2].record).with_suffix(".png")
    cut.write_bytes(cut.read_bytes()[:500])
    kept, filtered = dataset.export(per_site=2)
    assert list(kept) == order[3:5]
    assert list(filtered.values()) == ["damaged"] * 3 + ["site_cap"] * 2
    assert capsys.readouterr().err.count("Skipped https://one.test/") == 3


def test_an_empty_selection_names_its_filter_and_leaves_nothing(dataset, project):
    dataset.add(0, score=Score(0.1, False, ""))
    with pytest.raises(InputError, match=r"filter unfit took the last.*--include-unfit"):
        dataset.export()
    with pytest.raises(InputError, match="filter viewport took the last"):
        dataset.export(viewports=("mobile",))
    assert not list(project.folder.glob("export-*"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_an_interrupted_export_never_looks_finished(dataset, project, stop):
    dataset.index.copy_in(made_up_capture(project.store, n, f"{n}.test") for n in range(300))
    target = project.folder / "out"
    command = project.command("export", "yolo", target, "--workers=2")
    with forking.start(command, os.environ) as run:
        wait_until(lambda: list(target.glob(".*/work/done/*")))
        workers = psutil.Process(run.pid).children()
        run.send_signal(stop)
    assert len(workers) >= 2
    wait_until(lambda: not any(is_running(worker.pid) for worker in workers))
    assert run.returncode != 0
    assert list(target.glob("[!.]*")) == []
    resumed = project.run("export", "yolo", target, "--workers=1")
    assert resumed.returncode == 0
    assert "an earlier run did" in resumed.stderr
    again = project.run("export", "yolo", target)
    assert again.returncode == 2
    assert "not an empty folder" in again.stderr
    assert (target / "data.yaml").exists()
    assert list(target.glob(".*")) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "not an object"),
        ('{"a": ["links"]}', "not one of"),
        ('{"a": "link", "b": ["link"]}', "link twice"),
        ('{"a": "link", "a": "text"}', "'a' twice"),
        ('{"a\\n": "link"}', "plain name"),
        ("a: link", "Write it like"),
    ],
)
def test_a_bad_mapping_is_refused(tmp_path, text, cause):
    (tmp_path / "map").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_classes(str(tmp_path / "map"))


def test_runs_join_into_lines_but_not_across_columns_or_rows():
    runs = [(0, 0, 50, 20), (54, 2, 30, 16), (84, 0, 16, 20), (140, 0, 50, 20), (0, 18, 100, 20)]
    random.Random(0).shuffle(runs)
    assert sorted(joined_lines(runs)) == [(0, 0, 100, 20), (0, 18, 100, 20), (140, 0, 50, 20)]


def test_a_tile_cuts_its_boxes_and_ignores_slivers():
    boxes = [(10, 50, 20, 100), (10, 85, 20, 20), (10, 10, 20, 20)]
    assert cut_targets([Target("a", box) for box in boxes], (0, 100, 200, 100)) == [
        Target("a", (10, 0, 20, 50)),
        Target("a", (10, 0, 20, 5), True),
    ]
