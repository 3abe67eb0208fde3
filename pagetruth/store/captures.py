"""A capture's files, and where they lie in a store."""

import gzip
import hashlib
import io
import re
import zlib
from dataclasses import dataclass, field, replace
from posixpath import dirname
from typing import Self

import numpy as np
from PIL import Image

from pagetruth.records.errors import DamagedCaptureError
from pagetruth.records.outcomes import Outcome
from pagetruth.records.record import Record, decode_record, encode_record
from pagetruth.records.recording import Recording
from pagetruth.records.rows import PageRow
from pagetruth.records.trajectories import screens_of
from pagetruth.store.files import FileStore, MissingFileError
from pagetruth.store.png import OtherPngError, Pixels, read_png, size_of_png, write_png

SET_ASIDE = "set-aside/"
_OVERVIEW_WIDTH = 320
_MOST_PIXELS = 80_000_000
"""Beyond that, Pillow decides whether a file is a decompression bomb."""


@dataclass(frozen=True)
class Capture:
    record: Record
    screenshot: bytes = field(repr=False)
    packed_html: bytes = field(default=b"", repr=False)
    """As stored, with gzip. `load_capture` leaves it out; `load_html` reads it."""
    first_screen: Image.Image | None = field(default=None, repr=False)
    """The top of the screenshot, if it has been decoded already."""
    overview: Image.Image | None = field(default=None, repr=False)
    """`overview_of` the whole screenshot, if it has been made already."""
    states: tuple["Capture", ...] = field(default=(), repr=False)
    """`load_capture` leaves them out; `state_keys` says where they are."""
    screens: tuple["Capture", ...] = field(default=(), repr=False)
    """Of its trajectories. `load_capture` leaves them out; `screen_keys` says where they are."""
    recording: Recording | None = field(default=None, repr=False)
    """With ARCHIVE, until it is stored."""

    @classmethod
    def packed(
        cls,
        record: Record,
        screenshot: bytes,
        html: str,
        first_screen: Image.Image | None = None,
        overview: Image.Image | None = None,
    ) -> Self:
        packed_html = gzip.compress(html.encode(), 3, mtime=0)
        return cls(record, screenshot, packed_html, first_screen, overview)

    def as_files(self) -> Self:
        """Without the decoded pictures, which only scoring needs."""
        return replace(self, first_screen=None, overview=None)

    @property
    def html(self) -> str:
        return gzip.decompress(self.packed_html).decode()


def decode_image(file: bytes) -> Image.Image:
    try:
        image = Image.new("RGB", size_of_png(file, _MOST_PIXELS), None)
        for top, band in read_png(file, *image.size):
            image.paste(Image.fromarray(band), (0, top))
    except OtherPngError:
        return _opened(file)
    return image


def decode_pixels(file: bytes) -> Pixels:
    """They may be painted on."""
    try:
        width, height = size_of_png(file, _MOST_PIXELS)
        pixels = np.empty((height, width, 3), np.uint8)
        for top, band in read_png(file, width, height):
            pixels[top : top + len(band)] = band
    except OtherPngError:
        return np.array(_opened(file))
    return pixels


def encode_pixels(pixels: Pixels | Image.Image, ending: str) -> bytes:
    if ending == "png":
        return write_png(np.asarray(pixels))
    Image.fromarray(np.asarray(pixels)).save(file := io.BytesIO(), ending, quality=95)
    return file.getvalue()


def _opened(file: bytes) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(file))
        image.load()
    except Exception as error:  # Pillow raises whatever its decoders do
        raise DamagedCaptureError("The screenshot is damaged.") from error
    return image if image.mode == "RGB" else image.convert("RGB")


def checked_pixels(capture: Capture) -> Pixels:
    pixels = decode_pixels(capture.screenshot)
    _check_size(capture.record, pixels.shape[1], pixels.shape[0])
    return pixels


def checked_image(capture: Capture) -> Image.Image:
    image = decode_image(capture.screenshot)
    _check_size(capture.record, *image.size)
    return image


def _check_size(record: Record, width: int, height: int) -> None:
    if (width, height) != (record.screenshot.width, record.screenshot.height):
        raise DamagedCaptureError("The screenshot is not the size that its record says.")


def overview_of(screenshot: Image.Image) -> Image.Image:
    """Small and grey. Sampling costs less than averaging, and keeps the contrast of thin text."""
    step = max(1, screenshot.width // _OVERVIEW_WIDTH)
    size = (screenshot.width // step, max(1, screenshot.height // step))
    return screenshot.resize(size, Image.Resampling.NEAREST).convert("L")


def site_folder(site: str) -> str:
    return f"data/{re.sub(r'[^a-z0-9.-]', '_', site)}/"


def claims_folder(site: str) -> str:
    """The folder that notes which pages have the states of the site's shared menus."""
    return "shown" + site_folder(site).removeprefix("data")


def record_key(site: str, page_id: str, packed: bool = False) -> str:
    return f"{site_folder(site)}{page_id}.json" + (".gz" if packed else "")


def key_beside(key: str, name: str) -> str:
    return f"{dirname(key)}/{name}"


def state_keys(key: str, record: Record) -> list[str]:
    """The keys of the records of a page's states."""
    return [key_of_record(key, name) for name in record.states]


def screen_keys(key: str, record: Record) -> list[str]:
    """The keys of the records of its trajectories' screens."""
    return [key_of_record(key, name) for name in screens_of(record.trajectories)]


def key_of_record(page_key: str, name: str) -> str:
    return key_beside(page_key, name + (".json.gz" if page_key.endswith(".gz") else ".json"))


def archive_key(key: str) -> str:
    """The key of a record's WARC file, which may not exist."""
    return key.removesuffix(".gz").removesuffix(".json") + ".warc.gz"


def row_of(record: Record, row_id: str, site: str, packed: bool) -> PageRow:
    """A capture's row, as far as its record tells."""
    key = record_key(site, record.screenshot.file.rpartition(".")[0], packed)
    return PageRow(
        id=row_id,
        site=site,
        url=record.url,
        viewport=record.viewport.name,
        time=record.captured_at,
        depth=0,
        outcome=Outcome.CAPTURED,
        status=record.status,
        final_url=record.final_url,
        record=key,
        screenshot=key_beside(key, record.screenshot.file),
        elements=len(record.elements),
        profile=record.profile,
        state_plan=record.state_plan,
        states=len(record.states) if record.state_plan else None,
        flags=tuple(flag.value for flag in record.flags),
        trajectories=len(record.trajectories) or None,
    )


def save_capture(store: FileStore, key: str, capture: Capture) -> int:
    """Returns the bytes written. The record goes last, so whoever finds it finds its files.

    A recording is not written here: the caller saves it first, at `archive_key`.
    """
    states = zip(state_keys(key, capture.record), capture.states, strict=False)
    screens = zip(screen_keys(key, capture.record), capture.screens, strict=False)
    size = sum(save_capture(store, own, part) for own, part in (*states, *screens))
    record = encode_record(capture.record)
    files = {
        key_beside(key, capture.record.screenshot.file): capture.screenshot,
        key_beside(key, capture.record.html): capture.packed_html,
        key: gzip.compress(record, 4, mtime=0) if key.endswith(".gz") else record,
    }
    for name, content in files.items():
        store.put(name, content)
    return size + sum(map(len, files.values()))


def load_capture(store: FileStore, key: str) -> Capture:
    record = decode_record(store.get(key))
    return Capture(record, store.get(key_beside(key, record.screenshot.file)))


def load_whole_capture(store: FileStore, key: str) -> Capture:
    """With its HTML, its states and its trajectories' screens, and with every file checked."""
    capture = load_capture(store, key)
    record, image = capture.record, checked_image(capture)
    top = image.crop(
        (0, 0, image.width, min(image.height, record.viewport.height * record.viewport.scale))
    )
    html = load_html(store, key, record)
    whole = Capture.packed(record, capture.screenshot, html, top, overview_of(image))
    states = (load_whole_capture(store, own).as_files() for own in state_keys(key, record))
    screens = (load_whole_capture(store, own).as_files() for own in screen_keys(key, record))
    return replace(whole, states=tuple(states), screens=tuple(screens))


def load_html(store: FileStore, key: str, record: Record) -> str:
    try:
        return gzip.decompress(store.get(key_beside(key, record.html))).decode()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DamagedCaptureError("The HTML is damaged.") from error


def files_of(store: FileStore, key: str) -> list[str]:
    """The keys of a capture's files, the record first."""
    return list(dict.fromkeys([key, *store.keys(key.removesuffix(".gz").removesuffix("json"))]))


def delete_capture(store: FileStore, key: str) -> None:
    for name in files_of(store, key):
        store.delete(name)


def set_aside(store: FileStore, key: str) -> None:
    """Move a file, if it exists, to set-aside/ without overwriting another."""
    try:
        content = store.get(key)
    except MissingFileError:
        return
    place = SET_ASIDE + key
    if store.has(place) and store.get(place) != content:
        place += f".{hashlib.sha256(content).hexdigest()[:8]}"
    store.put(place, content)
    store.delete(key)
