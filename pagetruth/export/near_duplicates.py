"""Finding near-duplicates without comparing all pairs.

A signature is cut into bands, and only those that share a whole band are compared.
"""

import hashlib
import sqlite3
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from pagetruth.records.labels import Category
from pagetruth.records.record import Record

_SIDE, _FREQUENCIES = 64, 16
_COSINES = np.cos(np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) * np.pi / _SIDE)
_MOST_BITS_APART = 14
_PICTURE_BANDS = _MOST_BITS_APART + 1  # so one of them must be the same
_LEAST_SHAPE_RATIO = 0.9

_HASHES, _LAYOUT_BANDS = 96, 12
_LEAST_SHARED = 0.85
_FEWEST_BOXES = 10
_GRID = 16
_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"layout").digest(8 * _HASHES), "<u8") | 1
_SIZED_BY_WORDS = {Category.TEXT, Category.HEADING, Category.LINK}


class Signature(NamedTuple):
    kind: str
    content: bytes
    shape: float = 1

    def bands(self) -> list[int]:
        if self.kind == "layout":
            parts = np.split(np.frombuffer(self.content, np.uint8), _LAYOUT_BANDS)
        else:  # interleaved, since neighbouring frequencies tend to agree
            bits = np.unpackbits(np.frombuffer(self.content, np.uint8))
            parts = [bits[start::_PICTURE_BANDS] for start in range(_PICTURE_BANDS)]
        return [number << 32 | zlib.crc32(part.tobytes()) for number, part in enumerate(parts)]

    def resembles(self, other: "Signature") -> bool:
        if min(self.shape, other.shape) < _LEAST_SHAPE_RATIO * max(self.shape, other.shape):
            return False
        if self.kind == "layout":
            ours, theirs = (np.frombuffer(each.content, "<u4") for each in (self, other))
            return bool((ours == theirs).mean() >= _LEAST_SHARED)
        apart = int.from_bytes(self.content) ^ int.from_bytes(other.content)
        return apart.bit_count() <= _MOST_BITS_APART


def picture_signature(image: Image.Image) -> Signature:
    """A perceptual hash: whether each of the 256 lowest frequencies is above the median."""
    grey = image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    strengths = (_COSINES @ np.asarray(grey) @ _COSINES.T).round(3)
    bits = np.packbits(strengths > np.median(strengths))
    return Signature("image", bits.tobytes(), image.height / image.width)


def layout_signature(record: Record) -> Signature | None:
    """A MinHash of where its elements lie, blind to words, colours and pictures."""
    places = set()
    for element in record.elements:
        if element.category and element.visible_box:
            x, y, width, height = (
                v // (_GRID * record.viewport.scale) for v in element.visible_box
            )
            width *= element.category not in _SIZED_BY_WORDS
            places.add(zlib.crc32(f"{element.category} {x} {y} {width} {height}".encode()))
    if len(places) < _FEWEST_BOXES:
        return None
    mixed = np.outer(np.fromiter(places, np.uint64), _MULTIPLIERS) >> 32
    size = record.screenshot
    return Signature("layout", mixed.min(axis=0).astype("<u4").tobytes(), size.height / size.width)


def controls_digest(record: Record) -> str:
    """Tells apart an application's screens, which often differ in little but these names."""
    names = {
        e.name for e in record.elements if e.name and e.click and e.category is not Category.LINK
    }
    title = record.title if record.profile and record.profile.has_credentials else ""
    return hashlib.blake2b(repr((title, sorted(names))).encode(), digest_size=8).hexdigest()


class ExportedImage(NamedTuple):
    id: str
    split: str
    profile: str
    site: str
    template: str
    controls: str
    is_added: bool = False
    """The user chose it, so within its split it is no duplicate and has none."""

    def is_meant_to_resemble(self, other: "ExportedImage") -> bool:
        """As a page in another language or colour scheme does, or another screen of its site."""
        return self.profile != other.profile or (
            self.site == other.site
            and self.template != other.template
            and self.controls != other.controls
        )


class SignatureIndex:
    """The signatures of what has been exported. They are on disk, so that memory stays flat."""

    def __init__(self, database: sqlite3.Connection, keep_duplicates: bool) -> None:
        self._database = database
        self._keep_duplicates = keep_duplicates
        database.executescript(
            f"""DROP TABLE IF EXISTS signatures;
            DROP TABLE IF EXISTS bands;
            CREATE TABLE signatures (kind, content, shape, {", ".join(ExportedImage._fields)});
            CREATE TABLE bands (band, signature, PRIMARY KEY (band, signature)) WITHOUT ROWID"""
        )

    def original(self, signature: Signature, own: ExportedImage) -> str | None:
        """The id of what it duplicates. Even where duplicates are kept, no two splits share one."""
        for twin in self.twins(signature):
            if twin.split != own.split:
                return twin.id
            if self._keep_duplicates or own.is_added or twin.is_added:
                continue
            if not twin.is_meant_to_resemble(own) or (
                signature.kind == "image" and twin in self.twins(signature, exactly=True)
            ):
                return twin.id
        return None

    def twins(self, signature: Signature, exactly: bool = False) -> list[ExportedImage]:
        bands = signature.bands()
        candidates = self._database.execute(
            "SELECT * FROM signatures WHERE kind = ? AND rowid IN (SELECT signature FROM bands "
            f"WHERE band IN ({', '.join('?' * len(bands))})) ORDER BY rowid",
            (signature.kind, *bands),
        )
        is_twin = signature.__eq__ if exactly else signature.resembles
        return [ExportedImage(*row[3:]) for row in candidates if is_twin(Signature(*row[:3]))]

    def add(self, signature: Signature, twin: ExportedImage) -> None:
        added = self._database.execute(
            "INSERT INTO signatures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*signature, *twin)
        )
        self._database.executemany(
            "INSERT OR IGNORE INTO bands VALUES (?, ?)",
            [(band, added.lastrowid) for band in signature.bands()],
        )
