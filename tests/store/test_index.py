"""One suite for every kind of index."""

import sqlite3
from datetime import UTC, datetime

import boto3
import pytest

from pagetruth.records.errors import InputError, StorageError
from pagetruth.records.label_history import Entry
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import IndexedPage, Label, Score, Unfit
from pagetruth.store.index import open_index
from pagetruth.store.index.schema import is_drawn
from pagetruth.store.index.search import Search
from pagetruth.store.index.search_index import SearchIndex
from tests.store.labelling import put_label
from tests.store.samples import row


@pytest.fixture(params=["sqlite", "dynamodb"])
def index(request, tmp_path):
    if request.param == "sqlite":
        index = open_index(str(tmp_path / "index.sqlite"))
    else:
        index = open_index(f"dynamodb://{request.getfixturevalue('aws')}")
    assert index.provision()
    yield index
    index.close()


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
    if "dynamodb://" in index.location:
        ids = {str(n) for n in range(24)}
        for page_id in ids:
            index.put(row(page_id, detail="x" * 50_000))
        table = index.location.removeprefix("dynamodb://")
        assert "LastEvaluatedKey" in boto3.client("dynamodb").scan(TableName=table)
    else:
        ids = {str(n) for n in range(1100)}
        index.copy_in(IndexedPage(row(page_id), None) for page_id in ids)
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
    put_label(index, "a", label)
    assert index.get("a") == IndexedPage(row(), score, label)
    put_label(index, "a", None)
    assert index.get("a") == IndexedPage(row(), score, None)


def labelled(by, fit=True):
    entry = Entry(by=by, label=Label(fit=fit, by=by, time=datetime.now(UTC)))
    return entry, lambda history: history.with_entry(entry)


def test_each_person_has_a_label_and_undoes_only_their_own(index):
    index.put(row())
    (ada, by_ada), (bob, by_bob) = labelled("Ada", False), labelled("Bob")
    for change in (by_ada, by_bob, by_bob):
        history = index.change_labels("a", change)
    assert history.entries == (ada, bob)
    assert history.is_disputed is True
    assert index.get("a").label == bob.label
    with pytest.raises(InputError, match="cannot undo another's"):
        index.change_labels("a", lambda h: h.with_entry(Entry(by="Bob", undoes=ada.id)))
    index.change_labels("a", lambda h: h.with_entry(Entry(by="Bob", undoes=bob.id)))
    assert index.get("a").label == ada.label
    assert len(index.label_history("a").entries) == 3


def test_on_dynamodb_a_write_that_comes_between_is_not_lost(aws):
    first, second = (open_index(f"dynamodb://{aws}") for _ in range(2))
    first.provision()
    first.put(row())
    (_, by_ada), (_, by_bob) = labelled("Ada"), labelled("Bob")

    def interrupted(history):
        second.change_labels("a", by_bob)
        return by_ada(history)

    assert list(first.change_labels("a", interrupted).labels) == ["Bob", "Ada"]

    # A worker of the first release knows nothing of the history.
    old = {"fit": {"BOOL": False}, "by": {"S": "Cy"}, "time": {"S": "2026-01-01T00:00:00Z"}}
    boto3.client("dynamodb").update_item(
        TableName=aws, Key={"id": {"S": "a"}}, AttributeUpdates={"label": {"Value": {"M": old}}}
    )
    assert list(first.label_history("a").labels) == ["Bob", "Ada", "Cy"]


def test_a_capture_is_claimed_by_one_labeller_at_a_time(index):
    index.put(row())
    asked = [("Ada", 60), ("Bob", 60), ("Ada", 0), ("Bob", 60), ("Ada", 60)]
    assert [index.claim("a", *claim) for claim in asked] == [True, False, True, True, False]
    index.change_labels("a", labelled("Bob")[1])
    assert index.claim("a", "Bob", 60) is False
    assert index.claim("missing", "Bob", 60) is False


def test_the_catalogue_follows_the_index_and_holds_out_whole_sites(index, tmp_path):
    catalogue = SearchIndex(index, tmp_path / "copy.sqlite")
    drawn, trained_on, *_ = (site for n in range(99) if is_drawn(site := f"{n}.test"))
    sites = {"0": drawn, "1": drawn, "d": trained_on, "e": trained_on}
    values = {"0": 0.5, "1": 0.5, "a": 0.99, "b": 0.45, "c": 0.2, "d": 0.9, "e": 0.5}
    for page_id, value in values.items():
        catalogue.sync()
        index.put(row(page_id, site=sites.get(page_id, "example.com")))
        index.put_score(page_id, Score(value, value >= 0.5, "m"))
    index.change_labels("e", labelled("Ada")[1])
    index.change_labels("e", labelled("Bob", False)[1])
    catalogue.sync()
    assert catalogue.count(Search(min_score=0.4, site="EXAMPLE.com")) == 2
    assert catalogue.count(Search(label="disputed")) == 1
    offers = catalogue.queue.uncertain(["c"]), catalogue.queue.held_out([])
    assert [[page.row.id for page in own] for own in offers] == [["b", "d", "a"], ["0", "1"]]
    put_label(catalogue, "0", Label(fit=True, by="Ada", time=row().time, held_out=True))
    assert [catalogue.queue.is_held_out(site) for site in (drawn, trained_on)] == [True, False]


def test_a_store_whose_only_site_is_drawn_can_still_be_learnt_from(tmp_path):
    index = open_index(str(tmp_path / "index.sqlite"))
    index.put(row(site=next(site for n in range(99) if is_drawn(site := f"{n}.test"))))
    catalogue = SearchIndex(index, tmp_path)
    assert next(catalogue.queue.uncertain([])).row.id == "a"
    assert list(catalogue.queue.held_out([])) == []


@pytest.mark.parametrize("order", ["newest", "lowest", "highest"])
def test_paging_gives_each_capture_once_in_order(tmp_path, order):
    index, values = (
        open_index(str(tmp_path / "index.sqlite")),
        [0.5, 0.1, None, 0.5, 0.9, 0.5, None],
    )
    for number, value in enumerate(values):
        index.put(row(str(number)))
        if value:
            index.put_score(str(number), Score(value, True, "m"))
    catalogue, found = SearchIndex(index, tmp_path), {}
    while more := catalogue.search(Search(order=order), next(reversed(found), None), 2):
        found |= more
    expected = {"newest": "6543210", "lowest": "1530462", "highest": "4530162"}
    assert "".join(page.row.id for page in found.values()) == expected[order]
