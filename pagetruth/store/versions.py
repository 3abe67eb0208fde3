"""A page captured again gets a new row and new files, and the earlier ones stay as they are.

Its versions are numbered without gaps. Only the newest can be a failure, since the next attempt
takes a failure's place, apart from those that were found damaged.
"""

from collections.abc import Iterator

from pagetruth.records.ids import CaptureId, highest_versions
from pagetruth.records.outcomes import Reason
from pagetruth.records.rows import IndexedPage
from pagetruth.store.index import Index


def next_id(page_id: str, newest: IndexedPage | None) -> str:
    """The id of the row for a new attempt's outcome."""
    # The row of a damaged capture keeps its labels, which are not those of the next one.
    is_taken = bool(newest and (newest.row.record or newest.row.reason is Reason.DAMAGED))
    version = newest.row.capture_id.version + is_taken if newest else 1
    return str(CaptureId.parse(page_id).at_version(version))


def newest_version(index: Index, page_id: str) -> IndexedPage | None:
    """An exponential search, so that years of daily captures cost a few lookups."""
    first = CaptureId.parse(page_id)
    newest, present, absent = index.get(page_id), 1, None
    while newest and absent != present + 1:
        tried = (present + absent) // 2 if absent else present * 2
        if found := index.get(str(first.at_version(tried))):
            newest, present = found, tried
        else:
            absent = tried
    return newest


def newest_versions(index: Index) -> Iterator[IndexedPage]:
    """The newest row of each URL, viewport and profile, failures included."""
    latest = highest_versions(page.row.capture_id for page in index.pages())
    for page in index.pages():
        if (own := page.row.capture_id).version == latest.get(own.page, 1):
            yield page


def latest_capture(index: Index, page_id: str) -> IndexedPage | None:
    page = newest_version(index, page_id)
    while page and not page.row.record:
        failed = page.row.capture_id
        page = index.get(str(failed.at_version(failed.version - 1))) if failed.version > 1 else None
    return page
