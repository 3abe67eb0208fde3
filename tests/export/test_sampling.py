"""Which questions a chat export asks, on one small application."""

from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

import pagetruth
from pagetruth.export.exporter import export
from pagetruth.export.options import SPLITS, ChatOptions, Options
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import PageRow
from pagetruth.store.dataset import Dataset
from tests.export.exporting import lines

WORDS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]
OPTIONS = [f"{verb} {word}" for verb in ("Plant", "Prune") for word in WORDS]
PAGE = f"""<style>body {{ display:flex; gap:80px }} a {{ display:block; margin:6px }}</style>
<div>{"".join(f"<p><a href=/{n}>{WORDS[n % 10]} grove {n}</a>" for n in range(18))}</div>
<div role=menu>{"".join(f"<a role=menuitem href=/m>{name}</a>" for name in OPTIONS)}</div>"""
PAGES = 4


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    """One screen under several addresses, whose controls are the same on all."""
    shot, store = pagetruth.capture_html(PAGE), tmp_path_factory.mktemp("application")
    path = shot.save(store / "data" / "site")
    row = PageRow(
        id="",
        site="site",
        url="",
        viewport="desktop",
        time=shot.record.captured_at,
        depth=0,
        outcome=Outcome.CAPTURED,
        record=f"data/site/{path.name}",
    )
    with Dataset.at(store) as dataset:
        for n in range(PAGES):
            dataset.index.put(replace(row, id=f"{n}-desktop", url=f"about:page{n}"))
        yield dataset


def exported(dataset, folder, **chosen):
    chat = ChatOptions(model="pixels", **chosen)
    options = Options(format="chat", include_unfit=True, keep_duplicates=True, chat=chat)
    summary = export(dataset.store, dataset.index, folder, options)
    return summary, [row for split in SPLITS for row in lines(folder / f"{split}.jsonl")]


def test_every_option_is_asked_for_and_every_screen_is_filled(application, tmp_path):
    summary, rows = exported(application, tmp_path)
    pointed = [row for row in rows if row["task"] in {"point", "box"}]
    targets = Counter(url for url, _ in {(row["url"], tuple(row["box"])) for row in pointed})
    first = " ".join(row["instruction"] for row in pointed if row["url"].endswith("0"))
    assert len(targets) == PAGES
    assert min(targets.values()) >= 15
    assert [name for name in OPTIONS if name not in first] == []
    assert len({tuple(row["box"]) for row in pointed}) == 38
    assert summary.capped == {}


@pytest.mark.parametrize(("cap", "sizes"), [(22, [6, 6, 5, 5]), (3, [1, 1, 1])])
def test_a_sites_rows_are_shared_among_its_pages(application, tmp_path, cap, sizes):
    summary, rows = exported(application, tmp_path, rows_per_site=cap)
    assert list(Counter(row["url"] for row in rows).values()) == sizes
    assert summary.capped == {"--rows-per-site": PAGES}
    assert summary.filtered == ({"row_cap": 1} if cap < PAGES else {})
    assert "Capped by --rows-per-site" in (tmp_path / "README.md").read_text()


def test_both_images_of_an_action_are_among_the_sources(shop, tmp_path):
    _, (row,) = exported(shop.dataset, tmp_path, tasks=("action",))
    left_out = {line["id"] for line in lines(tmp_path / "filtered.jsonl")}
    assert [line["file"] for line in lines(tmp_path / "sources.jsonl")] == row["images"]
    assert left_out.isdisjoint(Path(image).stem for image in row["images"])
