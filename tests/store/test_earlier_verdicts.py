"""Scores that earlier releases stored get today's verdict."""

import contextlib

from pagetruth.records.record import Profile
from pagetruth.records.rows import Score
from pagetruth.store.index import open_index, sqlite
from pagetruth.store.selection import Selection
from tests.store.samples import row

SPARSE = Score(0.1, False, "m", ("little text of its own",))
SCREEN = {"profile": Profile(id="0123456789", login=True), "elements": 200, "flags": ()}
CASES = {
    "sparse": (SPARSE, {}),
    "public": (SPARSE, {"profile": Profile(id="0123456789", locale="de")}),
    "blank": (SPARSE, {"flags": ("blank",)}),
    "spinner": (SPARSE, {"elements": 4}),
    "error": (Score(0.1, False, "m", (*SPARSE.reasons, "reads like an error page")), {}),
    "strict": (Score(0.7, False, "m", SPARSE.reasons), {}),
    "chosen": (Score(0.1, False, "m", SPARSE.reasons, threshold=0.5), {}),
}


def fill(uri):
    with contextlib.closing(open_index(uri)) as index:
        index.provision()
        for name, (score, changes) in CASES.items():
            index.put(row(name, **SCREEN | changes))
            index.put_score(name, score)


def test_in_sqlite(tmp_path, monkeypatch):
    uri = str(tmp_path / "index.sqlite")
    # Today's tables, without the migration of verdicts, which then comes last.
    tables = list(sqlite.MIGRATIONS)
    verdicts = tables.pop(4)
    monkeypatch.setattr(sqlite, "MIGRATIONS", tables)
    fill(uri)
    monkeypatch.setattr(sqlite, "MIGRATIONS", [*tables, verdicts])
    with contextlib.closing(open_index(uri)) as index:
        found = [(page.row.id, page.fit) for page in index.pages(*Selection(fit=True).sql())]
    assert found == [("sparse", True)]


def test_in_dynamodb(aws):
    fill(f"dynamodb://{aws}")
    assert [page.row.id for page in open_index(f"dynamodb://{aws}").pages() if page.fit] == [
        "sparse"
    ]
