"""Saving a capture in a user's folder without overwriting another."""

import hashlib
import os
import uuid
from pathlib import Path

from msgspec.structs import replace

from pagetruth.records.ids import marked_name
from pagetruth.records.record import Record, encode_record
from pagetruth.store.captures import Capture
from pagetruth.store.naming import name_of, renamed


def save_in_folder(capture: Capture, page: Capture | None, folder: Path) -> Path:
    """`page` is the one that a state belongs to. Returns the record's path."""
    whole = page or capture
    name, content = name_of(whole.record), _encoded(whole.record)
    marked = marked_name(name, hashlib.sha256(content + whole.screenshot).hexdigest()[:12])
    folder.mkdir(parents=True, exist_ok=True)
    own, record = _files(capture, name, marked), _read(folder / f"{name}.json")
    # A state names its page, so it must not lie beside another page of that name.
    may_be_plain = record == content or (record is None and page is None)
    if may_be_plain and not any((folder / file).exists() for file in own):
        plain = _files(capture, name, name)
        if all(_create(folder / file, data) for file, data in plain.items()):
            return folder / list(plain)[-1]
    for file, data in own.items():
        _staged(folder, data).replace(folder / file)
    return folder / list(own)[-1]


def _files(capture: Capture, old: str, new: str) -> dict[str, bytes]:
    """With the page's name changed. The record is last, so whoever finds it finds its files."""
    return _files_of(renamed(capture, old, new))


def _files_of(capture: Capture) -> dict[str, bytes]:
    record = capture.record
    files = {record.html: capture.packed_html, record.screenshot.file: capture.screenshot}
    for part in (*capture.states, *capture.screens):
        files |= _files_of(part)
    return files | {f"{name_of(record)}.json": encode_record(record)}


def _encoded(record: Record) -> bytes:
    return encode_record(replace(record, archive=None))


def _create(path: Path, data: bytes) -> bool:
    """False if it is there with other content. Of two that create it at once, one wins."""
    staged = _staged(path.parent, data)
    try:
        try:
            os.link(staged, path)
        except FileExistsError:
            raise
        except OSError:  # a file system without links
            with path.open("xb") as file:
                file.write(data)
    except FileExistsError:
        return _is_same(path, data)
    finally:
        staged.unlink()
    return True


def _is_same(path: Path, data: bytes) -> bool:
    """gzip packs the same text in several ways, but always ends with its checksum and length."""
    found = path.read_bytes()
    return found[-8:] == data[-8:] if path.suffix == ".gz" else found == data


def _staged(folder: Path, data: bytes) -> Path:
    path = folder / f".unfinished-{uuid.uuid4().hex}"
    try:
        path.write_bytes(data)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None
