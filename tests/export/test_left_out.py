"""Covered secrets give no training target, and incomplete captures no archive."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

import pagetruth
from pagetruth.archives.writing.storage import save_recording
from pagetruth.export.classes import read_classes
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.export.wacz import export_wacz
from pagetruth.records.errors import InputError
from pagetruth.records.geometry import centre, holds
from pagetruth.records.outcomes import Outcome
from pagetruth.records.recording import Exchange, PageNotes, Recording
from pagetruth.records.rows import PageRow
from pagetruth.store.captures import archive_key
from pagetruth.store.dataset import Dataset
from tests.support.web import Site

TOKEN = "q7Zx41mW0pLk93Ra"
PAGE = f"""<style>body > * {{ display:block; width:fit-content; margin:30px }}</style>
<h1>{TOKEN}</h1><p>Your code is {TOKEN}</p><a href=/next>Open {TOKEN}</a>
<button>Copy {TOKEN}</button><button><span>Send {TOKEN}</span></button>
<input aria-label=Code value={TOKEN}><button>Save changes</button><p>Rye is a cereal."""
EVERYTHING = {"shares": (1, 0, 0), "include_unfit": True, "redact": False}


@pytest.fixture(scope="module")
def shot():
    with Site() as site:
        site["/"] = PAGE
        return pagetruth.capture(site.url(), headers={"Authorization": f"Bearer {TOKEN}"})


@pytest.fixture
def dataset(shot, tmp_path):
    path = shot.save(tmp_path / "store" / "data" / "site")
    with Dataset.at(tmp_path / "store") as dataset:
        row = PageRow(
            id=path.stem,
            site="site",
            url=shot.record.url,
            viewport="desktop",
            time=shot.record.captured_at,
            depth=0,
            outcome=Outcome.CAPTURED,
            record=f"data/site/{path.name}",
        )
        dataset.index.put(row)
        yield dataset


def exported(dataset, folder, name, **options):
    export(dataset.store, dataset.index, folder, Options(**EVERYTHING, **options))
    return (folder / name).read_text()


def on_redacted(shot, boxes):
    covered = [e.visible_box for e in shot.record.elements if e.uncertain == "redacted"]
    assert len(covered) >= 6
    return [box for box in boxes if any(holds(area, centre(box)) for area in covered)]


@pytest.mark.parametrize("classes", ["basic", "full", "visual"])
def test_a_redacted_element_gives_no_box(shot, dataset, tmp_path, classes):
    options = {"format": "coco", "classes": read_classes(classes)}
    coco = json.loads(exported(dataset, tmp_path / "out", "annotations/train.json", **options))
    boxes = [each["bbox"] for each in coco["annotations"] if not each["iscrowd"]]
    assert boxes
    assert on_redacted(shot, boxes) == []


def test_a_redacted_element_gives_no_grounding_row(dataset, tmp_path):
    rows = exported(dataset, tmp_path / "out", "train.jsonl", format="grounding").splitlines()
    assert [json.loads(row)["name"] for row in rows] == ["Save changes"]


def test_a_redacted_element_is_no_chat_target(shot, dataset, tmp_path):
    chat = ChatOptions(model="pixels", rows_per_image=50)
    text = exported(dataset, tmp_path / "out", "train.jsonl", format="chat", chat=chat)
    boxes = [box for row in text.splitlines() if (box := json.loads(row).get("box"))]
    assert boxes
    assert on_redacted(shot, boxes) == []
    assert "redacted" not in text


def test_wacz_leaves_out_an_incomplete_capture_unless_asked(dataset, tmp_path):
    row, now = next(dataset.pages()).row, datetime.now(UTC)
    notes = PageNotes(url=row.url, viewport="desktop", started_at=now, seed="", captured_at=now)
    response = Exchange(url=row.url, time=now, status=200, headers=[], body=b"Half a page")
    save_recording(dataset.store, archive_key(row.record), Recording(notes, [response]))
    dataset.index.replace(replace(row, flags=("incomplete",)))

    with pytest.raises(InputError, match="--include-incomplete"):
        export_wacz(dataset.store, dataset.index, tmp_path / "out", Options(format="wacz"))
    asked = Options(format="wacz", include_incomplete=True)
    assert export_wacz(dataset.store, dataset.index, tmp_path / "out", asked).pages == 1
