"""Saving and loading WARC files in a store. A site's pages share body files, named by digest.

Workers therefore need no coordination, and no capture depends on another capture's files.
"""

import contextlib
import dataclasses
import re
from collections.abc import Collection, Iterable
from multiprocessing.pool import ThreadPool
from posixpath import dirname

from pagetruth.archives.writing import warc
from pagetruth.archives.writing.warc import StoredExchange
from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.recording import Exchange, PageNotes, Recording
from pagetruth.store.files import FileStore, MissingFileError

ENDING = ".warc.gz"
BODIES = "bodies/"
BODY_KEY = re.compile(r"bodies/[^/]+/[0-9a-f]{64}\.warc\.gz")
_WRITERS = 8


def bodies_folder(key: str) -> str:
    """The folder of shared bodies, given the key of any file in a site's folder."""
    return f"{BODIES}{dirname(key).removeprefix('data/')}/"


def body_key(key: str, digest: str) -> str:
    return f"{bodies_folder(key)}{digest}{ENDING}"


def save_recording(store: FileStore, key: str, recording: Recording) -> int:
    """Returns the bytes written. Bodies are written first, so a WARC never lacks one."""
    records, bodies = [warc.info_record()], dict[str, Exchange]()
    for exchange in recording.exchanges:
        if exchange.body:
            bodies.setdefault(digest := warc.digest_of(exchange.body), exchange)
            response = warc.revisit_record(exchange, digest)
        else:
            response = warc.response_record(exchange)
        records += map(warc.packed, (response, warc.request_record(exchange, response)))

    def save_body(digest: str, exchange: Exchange) -> int:
        if store.has(own := body_key(key, digest)):
            return 0
        kind = dict(exchange.headers).get("content-type", "")
        store.put(own, content := warc.packed(warc.response_record(exchange, digest), kind))
        return len(content)

    # Unlike an executor's threads, these let the process exit while a store hangs.
    with ThreadPool(_WRITERS) as writers:
        size = sum(writers.starmap(save_body, bodies.items()))
    store.put(key, outline := b"".join([*records, warc.notes_record(recording.notes)]))
    return size + len(outline)


def load_outline(store: FileStore, key: str) -> tuple[list[StoredExchange], PageNotes]:
    """A page's exchanges and notes, without loading the bodies."""
    exchanges, notes = warc.read_own(store.get(key))
    if not notes:
        raise DamagedCaptureError("The archive breaks off.")
    return exchanges, notes


def with_body(store: FileStore, key: str, stored: StoredExchange) -> Exchange:
    if not stored.digest:
        return stored.exchange
    return dataclasses.replace(stored.exchange, body=load_body(store, body_key(key, stored.digest)))


def load_body(store: FileStore, key: str) -> bytes:
    found, _ = warc.read_own(store.get(key))
    if not (found and key.endswith(warc.digest_of(found[0].exchange.body) + ENDING)):
        raise DamagedCaptureError("A body in the archive is damaged.")
    return found[0].exchange.body


def bodies_of(store: FileStore, keys: Iterable[str]) -> set[str]:
    """The keys of the bodies that these WARC files refer to. Damaged files are skipped."""
    found = set[str]()
    for key in keys:
        with contextlib.suppress(DamagedCaptureError, MissingFileError):
            found.update(body_key(key, e.digest) for e in load_outline(store, key)[0] if e.digest)
    return found


def delete_unshared_bodies(store: FileStore, keys: Collection[str]) -> None:
    """Delete the bodies that only these WARC files refer to."""
    for folder in {dirname(key) for key in keys}:
        own = {key for key in keys if dirname(key) == folder}
        if named := bodies_of(store, own):
            others = (k for k in store.keys(f"{folder}/") if k.endswith(ENDING) and k not in own)
            for body in named - bodies_of(store, others):
                store.delete(body)
