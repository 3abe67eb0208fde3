"""A page captured again gets a new row and new files, and the earlier ones stay as they are.

The first edition's id is the page's own, HASH-VIEWPORT. Later ones add -2, -3 and so on, without
gaps. Only the newest can be a failure, since the next attempt takes a failure's place.
"""

from collections.abc import Iterator

from pagestore.index import Index
from pagestore.rows import IndexedPage


def edition_id(page_id: str, number: int) -> str:
    return page_id if number == 1 else f"{page_id}-{number}"


def split_id(row_id: str) -> tuple[str, int]:
    """The page's id and the edition's number."""
    page_id, _, number = row_id.rpartition("-")
    return (page_id, int(number)) if row_id.count("-") == 2 else (row_id, 1)


def next_id(page_id: str, newest: IndexedPage | None) -> str:
    """Where the outcome of a new attempt goes."""
    if not newest:
        return page_id
    return edition_id(page_id, split_id(newest.row.id)[1] + bool(newest.row.record))


def newest_edition(index: Index, page_id: str) -> IndexedPage | None:
    """By doubling and then halving, so that years of daily captures cost a few lookups."""
    newest, present, absent = index.get(page_id), 1, None
    while newest and absent != present + 1:
        tried = (present + absent) // 2 if absent else present * 2
        if found := index.get(edition_id(page_id, tried)):
            newest, present = found, tried
        else:
            absent = tried
    return newest


def newest_editions(index: Index) -> Iterator[IndexedPage]:
    """One row for each URL and viewport."""
    latest: dict[str, int] = {}
    for page_id, number in (split_id(page.row.id) for page in index.pages()):
        if number > latest.get(page_id, 1):
            latest[page_id] = number
    for page in index.pages():
        page_id, number = split_id(page.row.id)
        if number == latest.get(page_id, 1):
            yield page


def latest_capture(index: Index, page_id: str) -> IndexedPage | None:
    newest = newest_edition(index, page_id)
    if not newest or newest.row.record:
        return newest
    number = split_id(newest.row.id)[1]
    return index.get(edition_id(page_id, number - 1)) if number > 1 else None
