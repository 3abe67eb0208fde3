"""Each filter means the same in the library, in DynamoDB and in the review app's SQL."""

from datetime import UTC, datetime

import pytest

from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.record import Profile
from pagetruth.records.rows import IndexedPage, Label, PageRow, Score, Unfit
from pagetruth.store.dataset import select
from pagetruth.store.index import open_index
from pagetruth.store.index.search import Search
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.store.selection import Selection

NOW = datetime(2026, 1, 2, tzinfo=UTC)


def page(name, host="example.com", score=None, label=None, **changes):
    fields = {
        "id": name if "-" in name else f"{name}-desktop",
        "site": "example.com",
        "url": f"https://{host}/{name}",
        "viewport": "desktop",
        "time": NOW,
        "depth": 0,
        "outcome": Outcome.CAPTURED,
        "record": f"data/{name}.json",
    }
    return IndexedPage(PageRow(**fields | changes), score, label)


PAGES = [
    page("a", "www.example.com", Score(0.9, True, "m", ("much text",)), flags=()),
    page(
        "b",
        "blog.example.com",
        Score(0.6, True, "m"),
        Label(fit=False, reason=Unfit.BLANK, by="Ada", time=NOW),
        columns={"sector": "food", "rank": "7"},
        profile=Profile(locale="de-CH", headers=("authorization",)),
    ),
    page(
        "c-mobile",
        "shop.www.gov.uk",
        Score(0.1, False, "m"),
        site="www.gov.uk",
        viewport="mobile",
        flags=("incomplete",),
        profile=Profile(color_scheme="dark", headers=("dnt",)),
    ),
    page("d", final_url="https://blog.example.com:8443/"),
    page("e", outcome=Outcome.FAILED, reason=Reason.TIMEOUT, record=None),
]


class Unsearchable:
    """Like DynamoDB, it can only list its rows."""

    def __init__(self, pages):
        self.pages = lambda: iter(pages)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = open_index(str(tmp_path_factory.mktemp("selection") / "index.sqlite"))
    index.copy_in(PAGES)
    yield index
    index.close()


def names(pages):
    return "".join(sorted(page.row.id[0] for page in pages))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "abcd"),
        ({"site": "https://WWW.example.com/"}, "abd"),
        ({"site": "blog.example.com"}, "b"),
        ({"site": "blog.example.com:8443"}, "d"),
        ({"site": "www.gov.uk"}, "c"),
        ({"site": "' OR 1 --"}, ""),
        ({"viewport": "Mobile"}, "c"),
        ({"viewport": ["mobile", "desktop"]}, "abcd"),
        ({"fit": True}, "a"),
        ({"fit": False}, "bc"),
        ({"labelled": True}, "b"),
        ({"labelled": False}, "acd"),
        ({"label": "fit"}, ""),
        ({"label": "unfit"}, "b"),
        ({"label": "disagrees"}, "b"),
        ({"verdict": "fit"}, "ab"),
        ({"verdict": "unfit"}, "c"),
        ({"verdict": "none"}, "d"),
        ({"min_score": 0}, "abc"),
        ({"min_score": 0.5, "max_score": 0.6}, "b"),
        ({"reason": "much text"}, "a"),
        ({"reason": "text"}, ""),
        ({"reason": "blank"}, "b"),
        ({"flag": "incomplete"}, "c"),
        ({"complete": True}, "abd"),
        ({"columns": {"rank": 7, "sector": "food"}}, "b"),
        ({"columns": {"sector": None}}, "acd"),
        ({"locale": "DE_ch"}, "b"),
        ({"locale": "en-US"}, "acd"),
        ({"color_scheme": "dark"}, "c"),
        ({"login": True}, "b"),
        ({"login": False}, "acd"),
    ],
    ids=str,
)
def test_a_filter_has_one_meaning(index, tmp_path, filters, expected):
    found = SearchIndex(index, tmp_path).search(Search(**filters), None, 9)
    assert names(found.values()) == expected
    assert names(select(index, Selection(**filters))) == expected
    assert names(select(Unsearchable(PAGES), Selection(**filters))) == expected


@pytest.mark.parametrize(("complete", "version"), [(None, 3), (True, 2)])
def test_the_latest_capture_passes_over_failures(complete, version):
    first = PAGES[0].row.capture_id
    ids = [str(first.at_version(number)) for number in (1, 2, 3, 4)]
    versions = [page(ids[0]), page(ids[1]), page(ids[2], flags=("incomplete",))]
    versions.append(page(ids[3], outcome=Outcome.FAILED, record=None))
    (found,) = select(Unsearchable(versions), Selection(latest=True, complete=complete))
    assert found.row.capture_id.version == version
