"""One suite for every kind of index."""

import sqlite3
from datetime import UTC, datetime

import boto3
import pytest

from pagestore.errors import StorageError
from pagestore.index import open_index
from pagestore.index.catalogue import Catalogue, Search
from pagestore.outcomes import Outcome, Reason
from pagestore.rows import IndexedPage, Label, PageRow, Score, Unfit


@pytest.fixture(params=["sqlite", "dynamodb"])
def index(request, tmp_path):
    if request.param == "sqlite":
        index = open_index(str(tmp_path / "index.sqlite"))
    else:
        index = open_index(f"dynamodb://{request.getfixturevalue('aws')}")
    assert index.provision()
    yield index
    index.close()


def row(page_id="a", **changes):
    fields = {
        "id": page_id,
        "site": "example.com",
        "url": "https://example.com/'; DROP TABLE pages; --é" + "x" * 3000,
        "viewport": "desktop",
        "time": datetime(2026, 1, 2, 3, 4, 5, 678, tzinfo=UTC),
        "depth": 0,
        "outcome": Outcome.CAPTURED,
        "status": 200,
        "record": f"data/example.com/{page_id}.json",
    }
    return PageRow(**fields | changes)


FAILED = row(outcome=Outcome.FAILED, reason=Reason.TIMEOUT, status=None, record=None)


def test_rows_come_back_whole(index):
    index.put(FAILED)
    assert index.get("a") == IndexedPage(FAILED, None)
    assert index.get("b") is None


def test_a_failure_gives_way_to_a_capture_and_never_the_reverse(index):
    for attempt in [FAILED, row(), FAILED, row(depth=5)]:
        index.put(attempt)
    assert [page.row for page in index.pages()] == [row()]


@pytest.mark.parametrize("value", [0.0, 1e-07, 0.1234, 1.0])
def test_the_latest_score_stands_beside_the_row(index, value):
    index.put(row())
    index.put_score("a", Score(0.5, True, "old"))
    index.put_score("a", Score(value, False, "new"))
    index.put(row())
    assert index.get("a") == IndexedPage(row(), Score(value, False, "new"))


def test_checks_and_stray_scores_leave_no_rows(index):
    index.check()
    index.put_score("nobody", Score(1, True, "m"))
    assert not index.provision()
    assert list(index.pages()) == []


def test_a_long_listing_is_complete(index):
    # More than one batch of SQLite's rows, and more than one megabyte of DynamoDB's.
    ids = {str(n) for n in range(400 if "dynamodb://" in index.location else 1100)}
    for page_id in ids:
        index.put(row(page_id))
    assert sorted(page.row.id for page in index.pages()) == sorted(ids)


def test_a_newer_sqlite_format_is_refused(tmp_path):
    connection = sqlite3.connect(tmp_path / "index.sqlite")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(StorageError, match="format 99"):
        open_index(str(tmp_path / "index.sqlite")).check()


def test_a_table_with_another_key_is_refused(aws):
    boto3.client("dynamodb").create_table(
        TableName=aws,
        KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "pk", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    with pytest.raises(StorageError, match="not a Pagetruth index"):
        open_index(f"dynamodb://{aws}").check()


def test_a_label_is_set_and_removed_beside_the_score(index):
    score = Score(0.2, False, "m", ("still loading",))
    label = Label(fit=False, reason=Unfit.BLANK, by="Ada", time=row().time, held_out=True)
    index.put(row())
    index.put_score("a", score)
    index.put_label("a", label)
    assert index.get("a") == IndexedPage(row(), score, label)
    index.put_label("a", None)
    assert index.get("a") == IndexedPage(row(), score, None)


def test_the_catalogue_follows_the_index_and_offers_the_most_uncertain_first(index, tmp_path):
    catalogue = Catalogue(index, tmp_path / "copy.sqlite")
    for page_id, value in {"0": 0.5, "a": 0.99, "b": 0.45, "c": 0.2}.items():
        catalogue.sync()
        index.put(row(page_id))
        index.put_score(page_id, Score(value, value >= 0.5, "m"))
    catalogue.sync()
    assert catalogue.count(Search(least_score=0.4, site="EXAMPLE")) == 3
    offered = []
    while page := catalogue.most_uncertain(offered):
        offered.append(page.row.id)
    assert (offered, catalogue.random_held_out([]).row.id) == (["b", "c", "a"], "0")
