"""Adding a shot that no crawl made to a dataset."""

import re

from pagetruth.net.politeness.forgotten import forgotten_domain
from pagetruth.net.urls import site_of, web_address, web_origin
from pagetruth.records.errors import InputError
from pagetruth.records.ids import ADDED_DIGITS, CaptureId, marked_name, page_hash
from pagetruth.records.record import NO_URL, Record
from pagetruth.records.rows import IndexedPage, PageRow
from pagetruth.store.captures import Capture, delete_capture, row_of, save_capture
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.naming import content_digest, name_of, renamed, standing_alone
from pagetruth.store.versions import newest_version, next_id


def add_capture(
    store: FileStore, index: Index, capture: Capture, name: str | None = None
) -> IndexedPage:
    """Its files are named after its content, so no other capture ever writes them."""
    _refuse_forgotten(store, capture.record)
    capture = standing_alone(capture)
    digest = content_digest(capture)[:ADDED_DIGITS]
    first = str(_id_of(capture, name, digest))
    if name is None:
        row = _store(store, index, capture, first, first)
        return index.get(first) or IndexedPage(row, None)
    while True:
        newest = newest_version(index, first)
        is_same = newest and f"{marked_name(newest.row.id, digest)}." in (newest.row.record or "")
        row_id = newest.row.id if newest and is_same else next_id(first, newest)
        row = _store(store, index, capture, row_id, marked_name(row_id, digest))
        if (found := index.get(row_id)) and found.row.record == row.record:
            return found
        delete_capture(store, row.record or "")  # another process took that version


def _store(store: FileStore, index: Index, capture: Capture, row_id: str, files: str) -> PageRow:
    capture = renamed(capture, name_of(capture.record), files)
    row = row_of(capture.record, row_id, site_of(capture.record.final_url), packed=False)
    save_capture(store, row.record or "", capture)
    index.put(row)
    return row


def _id_of(capture: Capture, name: str | None, digest: str) -> CaptureId:
    """Screens of one URL share its hash, by which an export keeps them in one split."""
    record = capture.record
    address = web_address(record.url) if record.url != NO_URL else None
    mark = digest if name is None else page_hash(ascii(name))[:ADDED_DIGITS]
    key = address.key if address else record.url + (capture.html if name is None else mark)
    profile = record.profile.id if record.profile else ""
    own = CaptureId.of(key, record.viewport.name, profile).as_added(mark)
    if not re.fullmatch(r"[\w-]+", str(own), re.ASCII) or CaptureId.parse(str(own)) != own:
        raise InputError(f"The record's viewport or profile has an invalid name: {own.variant!r}")
    return own


def _refuse_forgotten(store: FileStore, record: Record) -> None:
    for address in filter(None, map(web_origin, {record.url, record.final_url})):
        if domain := forgotten_domain(store, address.hostname):
            raise InputError(
                f"{domain} was forgotten, so {record.url} is not added. "
                f"`pagetruth forget --undo {domain}` allows it again."
            )
