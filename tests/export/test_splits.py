"""How captures are split, capped and marked, on made-up captures."""

import hashlib
import json
import sqlite3
from collections import Counter

import pytest
from msgspec.structs import replace
from PIL import Image, ImageOps

from benchmarks.export_memory import made_up_capture
from pagetruth.export.options import SPLITS, ChatOptions, Options
from pagetruth.export.seen_in_train import mark_seen_in_train
from pagetruth.records.labels import Category
from pagetruth.records.record import decode_record, encode_record
from tests.export.exporting import lines


def add(dataset, number, path="item", site="app.test", seed=None, first=None, **row):
    """`first` changes its first element."""
    page = made_up_capture(dataset.folder, number, site, seed)
    url, file = f"https://{site}/{path}/{number}", dataset.folder / page.row.record
    if first:
        record = decode_record(file.read_bytes())
        record.elements[0] = replace(record.elements[0], **first)
        file.write_bytes(encode_record(record))
    dataset.index.copy_in([replace(page, row=replace(page.row, url=url, **row))])
    return page.row


def test_one_site_is_split_by_page_is_not_capped_and_stays_as_it_grows(dataset):
    for n in range(40):
        add(dataset, n)
    before, _ = dataset.export()
    assert set(before.values()) == set(SPLITS)
    for n in range(40, 55):
        add(dataset, n)
    after, _ = dataset.export()
    assert len(after) == 55
    assert before.items() <= after.items()


def test_the_first_page_is_trained_on_since_it_has_the_headers_menus(dataset):
    for n in range(3):
        add(dataset, n)
    for seed in range(5):
        kept, _ = dataset.export(shares=(2, 1, 1), seed=seed)
        assert kept[0] == "train"


@pytest.mark.parametrize("split_by", ["site", "template", "page"])
def test_three_groups_fill_three_splits(dataset, split_by):
    for n in range(3):
        add(dataset, n, site=f"{n}.test")
    assert set(dataset.export(split_by=split_by)[0].values()) == set(SPLITS)


def test_chance_does_not_take_a_small_set_from_training(dataset):
    for n in range(6):
        add(dataset, n)
    for seed in range(6):
        assert Counter(dataset.export(seed=seed)[0].values()) == {"train": 4, "val": 1, "test": 1}


def test_chance_does_not_leave_a_single_page_held_out(dataset):
    for n in range(23):
        add(dataset, n)
    for seed in range(4):
        assert min(Counter(dataset.export(seed=seed)[0].values()).values()) >= 2


def test_a_split_whose_only_site_gives_nothing_gets_another(dataset):
    rows = [add(dataset, n, site=f"{n}.test") for n in range(4)]
    chosen = {"split_by": "site", "shares": (998, 1, 1)}
    (tested,) = (n for n, split in dataset.export(**chosen)[0].items() if split == "test")
    (dataset.folder / rows[tested].record).unlink()
    kept, filtered = dataset.export(**chosen)
    assert set(kept.values()) == set(SPLITS)
    assert filtered == {tested: "damaged"}
    assert len(list(dataset.folder.parent.glob("export-2/images/*/*"))) == 3


def test_an_empty_split_is_explained(dataset, project):
    add(dataset, 0)
    add(dataset, 1)
    done = project.run("export", "coco", project.folder / "out")
    assert "Split by page" in done.stdout
    assert "val is empty: 3 splits need 3 pages that look different, and only 2" in done.stderr
    assert "train is empty" not in done.stderr


def test_many_sites_are_split_by_the_hash_of_their_names(dataset):
    for n in range(12):
        add(dataset, n, site=f"{n}.test")
    thirds = {n: hashlib.sha256(f"0 {n}.test".encode()).digest()[0] * 3 // 256 for n in range(12)}
    assert dataset.export(shares=(1, 1, 1))[0] == {n: SPLITS[part] for n, part in thirds.items()}


def test_look_alikes_and_a_pages_variants_share_a_split(dataset):
    for n in range(6):
        page = add(dataset, n).capture_id.hash
        add(dataset, n + 10, seed=n)
        add(dataset, n + 20, id=f"{page}-mobile")
        add(dataset, n + 30, id=f"{page}-desktop-2")
    kept, filtered = dataset.export(shares=(1, 1, 1), keep_duplicates=True, include_earlier=True)
    assert filtered == {}
    assert set(kept.values()) == set(SPLITS)
    assert kept == {n: kept[n % 10] for n in kept}


def test_another_screen_with_the_same_layout_is_kept_beside_it(dataset):
    for n, (path, name) in enumerate([("edit", "Save"), ("delete", "Delete"), ("edit", "Send")]):
        row = add(dataset, n, path, seed=7, first={"name": name, "category": Category.BUTTON})
        picture = (dataset.folder / row.record).with_suffix(".png")
        if n:
            (ImageOps.invert if n == 1 else ImageOps.mirror)(Image.open(picture)).save(picture)
    kept, filtered = dataset.export()
    assert kept == {0: "train", 1: "train"}
    assert filtered == {2: "same_layout"}


def test_templates_stay_whole_and_a_cap_samples_across_them(dataset):
    paths = ["issues"] * 12 + ["users"] * 2 + ["settings"] * 2 + ["wiki"] * 2
    for n, path in enumerate(paths):
        add(dataset, n, path)
    kept, _ = dataset.export(split_by="template", shares=(6, 2, 2))
    assert len({(paths[n], split) for n, split in kept.items()}) == 4
    assert set(kept.values()) == set(SPLITS)
    assert kept[0] == "train"
    kept, filtered = dataset.export(per_site=8)
    assert Counter(paths[n] for n in kept) == dict.fromkeys(paths, 2)
    assert set(filtered.values()) == {"site_cap"}
    assert set(kept.values()) == set(SPLITS)
    assert dataset.export(per_site=1)[0] == {0: "train"}


@pytest.mark.parametrize(
    ("sites", "expected"),
    [(9, ("page", None, None)), (10, ("site", 500, 20_000)), (5000, ("site", 50, 2000))],
)
def test_defaults_follow_the_number_of_sites(sites, expected):
    options = Options(format="chat", chat=ChatOptions(model="pixels")).for_sites(sites)
    assert (options.split_by, options.per_site, options.chat.rows_per_site) == expected


def test_held_out_rows_are_marked_if_train_has_their_instruction_and_place(tmp_path):
    def row(instruction, x):
        return {"instruction": instruction, "box": [x, 10, 40, 20]}

    files = {
        "train": [row("Home", 0), {"turns": [row("Help", 100)]}, row("", 0)],
        "val": [row("Home", 1), row("Home", 300), row("Away", 0), row("", 0)],
        "test": [{"turns": [row("Help", 100), row("Help", 0)]}],
    }
    for split, rows in files.items():
        (tmp_path / f"{split}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in rows))
    counts = mark_seen_in_train(tmp_path, "instruction", database := sqlite3.connect(":memory:"))
    database.close()
    train, val, (test,) = (lines(tmp_path / f"{split}.jsonl") for split in SPLITS)
    assert counts == {"val": 1, "test": 1}
    assert [each["seen_in_train"] for each in train] == [False] * 3
    assert [each["seen_in_train"] for each in val] == [True, False, False, False]
    assert [turn["seen_in_train"] for turn in test["turns"]] == [True, False]
