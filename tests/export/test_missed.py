"""`--missed-in` keeps the rows that a model got wrong."""

import json

import pytest

from pagetruth.export.exporter import export
from pagetruth.export.missed import read_missed
from pagetruth.export.notes import empty_splits, split_notes
from pagetruth.export.options import ChatOptions, Options
from pagetruth.records.errors import InputError
from tests.export.exporting import asked, lines

ELSEWHERE = "0123456789abcdef01234567-desktop_0-0123456789ab"


@pytest.fixture(scope="module")
def scored(shop, tmp_path_factory):
    """Rows of every task, which the default options would not all choose."""
    folder, rows = tmp_path_factory.mktemp("scored"), []
    for number, tasks in enumerate([("box",), ("point",), ("name",), ("read", "action", "absent")]):
        asked(shop.dataset, folder / str(number), tasks=tasks)
        rows += lines(folder / str(number) / "train.jsonl")
    return rows


@pytest.fixture
def report(tmp_path):
    def report(ids, **more):
        content = {"format": 1, "accuracy": 0.5, "missed": ids} | more
        (tmp_path / "report.json").write_text(json.dumps(content))
        return read_missed("--missed-in", str(tmp_path))

    return report


def test_exactly_the_missed_rows_are_kept_however_they_were_sampled(shop, scored, report, tmp_path):
    wrong = {row["id"]: row for row in scored[::2] + [r for r in scored if r["task"] == "action"]}
    summary = asked(shop.dataset, tmp_path / "set", missed_in=report([*wrong], split="train"))
    assert {row["id"]: row for row in lines(tmp_path / "set" / "train.jsonl")} == wrong
    assert summary.missed == {"kept": len(wrong)}
    assert not empty_splits(summary)


def test_held_out_misses_stay_held_out_whatever_the_options(shop, scored, report, tmp_path):
    report([row["id"] for row in scored[:3]], split="test")
    folder = shop.export("chat", "--model=smolvlm", "--turns=8", f"--missed-in={tmp_path}")
    kept = [turn["id"] for row in lines(folder / "test.jsonl") for turn in row["turns"]]
    assert sorted(kept) == sorted(row["id"] for row in scored[:3])
    assert not lines(folder / "train.jsonl")
    assert "train is empty: these misses are held out" in (folder / "README.md").read_text()


def test_no_page_is_moved_to_fill_a_split_without_misses(shop, report, tmp_path):
    def exported(name, missed=None):
        chat = ChatOptions(model="pixels", missed_in=missed)
        options = Options(format="chat", include_unfit=True, adult_filter=False, chat=chat)
        export(shop.dataset.store, shop.dataset.index, tmp_path / name, options)
        return [row["id"] for row in lines(tmp_path / name / "test.jsonl")]

    held_out = exported("all")
    assert sorted(exported("missed", report(held_out))) == sorted(held_out)


def test_rows_that_are_not_found_are_counted_by_the_reason(shop, scored, report, tmp_path):
    of_task = {row["task"]: row["id"] for row in scored}
    late = next(p.row.id for p in shop.dataset.index.pages() if p.row.url.endswith("/late"))
    ids = [of_task["point"], of_task["box"], of_task["name"], ELSEWHERE, f"{late}_0-0123456789ab"]
    summary = asked(
        shop.dataset, tmp_path / "set", "screenspot", missed_in=report(ids, split="val")
    )
    assert summary.missed == {"kept": 1, "not_asked": 2, "not_in_store": 1, "adult": 1}
    assert "Kept 1 of the 5 rows" in split_notes(summary)[0]
    assert "1 (left out as adult, see --no-adult-filter)" in split_notes(summary)[1]


def test_a_report_of_another_store_gives_no_export(shop, report, tmp_path):
    with pytest.raises(InputError, match=r"not found: 1 \(their captures are not in this store"):
        asked(shop.dataset, tmp_path / "set", missed_in=report([ELSEWHERE], split="test"))
    assert not (tmp_path / "set").exists()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "cannot read .*report.json: No such file"),
        (b"<!doctype html>", "is no report of"),
        (b'{"format": 1, "captures": 3}', "is no report of .* `missed`"),
        (b'{"format": 2, "wrong": {}}', "has format 2"),
        (b'{"format": 1, "missed": []}', "missed no row"),
        (b'{"format": 1, "missed": ["abc-desktop_t1-2"]}', "is about a tasks export"),
    ],
)
def test_a_report_that_cannot_be_used_is_refused(tmp_path, content, complaint):
    if content:
        (tmp_path / "report.json").write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        read_missed("--missed-in", str(tmp_path))
