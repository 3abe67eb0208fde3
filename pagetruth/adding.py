"""Adding a shot that no crawl made to a dataset."""

import re

from pagetruth.net.politeness.forgotten import forgotten_domain
from pagetruth.net.urls import site_of, web_address, web_origin
from pagetruth.records.errors import InputError
from pagetruth.records.ids import ADDED_DIGITS, CaptureId
from pagetruth.records.record import NO_URL, Record
from pagetruth.records.rows import IndexedPage
from pagetruth.store.captures import Capture, row_of, save_capture
from pagetruth.store.files import FileStore
from pagetruth.store.index import Index
from pagetruth.store.naming import content_digest, name_of, renamed, standing_alone


def add_capture(store: FileStore, index: Index, capture: Capture) -> IndexedPage:
    """Its id comes from its content, so only the very same capture ever writes its files."""
    _refuse_forgotten(store, capture.record)
    capture = standing_alone(capture)
    name = str(_id_of(capture))
    capture = renamed(capture, name_of(capture.record), name)
    row = row_of(capture.record, name, site_of(capture.record.final_url), packed=False)
    save_capture(store, row.record or "", capture)
    index.put(row)
    return index.get(name) or IndexedPage(row, None)


def _id_of(capture: Capture) -> CaptureId:
    """Screens of one URL share its hash, by which an export keeps them in one split."""
    record = capture.record
    address = web_address(record.url) if record.url != NO_URL else None
    key = address.key if address else record.url + capture.html
    profile = record.profile.id if record.profile else ""
    own = CaptureId.of(key, record.viewport.name, profile)
    own = own.as_added(content_digest(capture)[:ADDED_DIGITS])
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
