"""A capture's files, and where they lie in a store."""

import re
from dataclasses import dataclass
from posixpath import dirname

from pagestore.files import FileStore
from pagestore.records import Record, decode_record, encode_record


@dataclass(frozen=True)
class Capture:
    record: Record
    screenshot: bytes


def record_key(site: str, page_id: str) -> str:
    folder = re.sub(r"[^a-z0-9.-]", "_", site)
    return f"data/{folder}/{page_id}.json"


def key_beside(key: str, name: str) -> str:
    return f"{dirname(key)}/{name}"


def save_capture(store: FileStore, key: str, capture: Capture) -> None:
    """Write the record last, so that whoever finds it also finds the files it names."""
    store.put(key_beside(key, capture.record.screenshot.file), capture.screenshot)
    store.put(key, encode_record(capture.record))


def load_capture(store: FileStore, key: str) -> Capture:
    record = decode_record(store.get(key))
    return Capture(record, store.get(key_beside(key, record.screenshot.file)))
