"""A repair deletes no label and no file."""

import contextlib
import shutil
from datetime import UTC, datetime

import pytest

from pagetruth.records.rows import Label
from pagetruth.store.index import open_index
from pagetruth.store.versions import next_id
from tests.store.labelling import put_label
from tests.store.samples import released_store


@pytest.fixture
def stored(project):
    released_store(project.folder)
    return project


@pytest.fixture(params=["sqlite", "dynamodb"])
def index(request, stored):
    index = open_index(str(stored.store / "index.sqlite"))
    if request.param == "dynamodb":
        pages, stored.settings["INDEX_URI"] = list(index.pages()), "dynamodb://"
        stored.settings["INDEX_URI"] += request.getfixturevalue("aws")
        index = open_index(stored.settings["INDEX_URI"])
        index.provision()
        for page in pages:
            index.put(page.row)
            put_label(index, page.row.id, page.label)
    with contextlib.closing(index):
        yield index


def succeeds(project, *words):
    result = project.run(*words)
    assert result.returncode == 0, result.stderr
    return result


def test_a_damaged_capture_keeps_its_labels_and_can_come_back(stored, index):
    row = next(page.row for page in index.pages() if page.label)
    put_label(index, row.id, Label(fit=False, by="Ada", time=datetime.now(UTC)))
    history, record = index.label_history(row.id), stored.store / row.record
    html, picture = record.with_suffix(".html.gz"), (stored.store / row.screenshot).read_bytes()
    html.rename(stored.folder / "html")

    succeeds(stored, "verify", "--repair")
    assert index.get(row.id).row.reason == "damaged"
    assert index.get(row.id).score is None
    assert index.label_history(row.id) == history
    assert (stored.store / "set-aside" / row.screenshot).read_bytes() == picture
    assert not record.exists()
    assert next_id(row.capture_id.page, index.get(row.id)) != row.id

    labels = stored.folder / "labels.csv"
    succeeds(stored, "labels", "export", labels)
    assert labels.read_text().count(f"{row.id},") == 2
    succeeds(stored, "labels", "import", labels)

    shutil.copytree(stored.store / "set-aside", stored.store, dirs_exist_ok=True)
    (stored.folder / "html").rename(html)
    succeeds(stored, "verify", "--repair")
    assert index.get(row.id).row.record == row.record
    assert index.label_history(row.id) == history


def test_other_commands_bear_with_it_and_forget_removes_it(stored):
    with contextlib.closing(open_index(str(stored.store / "index.sqlite"))) as index:
        row = next(page.row for page in index.pages() if page.label and not page.label.held_out)
    (stored.store / row.screenshot).unlink()
    succeeds(stored, "verify", "--repair")

    assert f"Skipped {row.url}" in succeeds(stored, "train", "--only-mine").stderr
    assert list(stored.store.glob("set-aside/data/*/*"))
    succeeds(stored, "forget", row.url, "--yes")
    assert not list(stored.store.glob("set-aside/data/*/*"))


def test_a_store_whose_files_are_not_mounted_is_left_alone(stored):
    (stored.store / "data").rename(stored.folder / "elsewhere")
    before = stored.rows()

    refused = stored.run("verify", "--repair")
    assert refused.returncode == 1
    assert "24 of 24 captures" in refused.stderr
    assert stored.rows() == before

    succeeds(stored, "verify", "--repair", "--force")
    assert [row["label"] for row in stored.rows()] == [row["label"] for row in before]
