"""The files beside the HTML. Each is stored once, under a hash of its content."""

import base64
import hashlib
import io
import math
import mimetypes
import re
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ExifTags, Image, ImageOps
from w3lib.url import parse_data_uri

from pagetruth.export.formats.design2code.rendering import Standalone
from pagetruth.export.formats.design2code.responses import Responses
from pagetruth.export.masking.markup import masked_html
from pagetruth.export.masking.masker import Masker

_GREY = (
    b'<svg xmlns="http://www.w3.org/2000/svg"><rect width="100%" height="100%" fill="#bbb"/></svg>'
)
_FONTS = {
    b"wOF2": ".woff2",
    b"wOFF": ".woff",
    b"OTTO": ".otf",
    b"\0\1\0\0": ".ttf",
    b"true": ".ttf",
}
_ACTIVE = re.compile(rb"""(?is)<script\b.*?(?:</script\s*>|/>)|\son\w+\s*=\s*(?:"[^"]*"|'[^']*')""")
_BROKEN = "data:,"
_NAME_LENGTH = 12
"""60 bits. Each character costs a model tokens."""


class File(NamedTuple):
    content: bytes
    ending: str


class AssetFolder:
    """Files are written for a trial rendering, and then kept or taken back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._new: list[Path] = []

    def link(self, made: Standalone, files: list[File | None]) -> str:
        """The HTML, with the names of the files that it uses."""
        return re.sub(rf"{made.marker}(\d+)", lambda m: self._name(files[int(m[1])]), made.html)

    def keep(self) -> None:
        self._new.clear()

    def take_back(self) -> None:
        while self._new:
            self._new.pop().unlink()

    def _name(self, file: File | None) -> str:
        if not file:
            return _BROKEN
        digest = base64.b32encode(hashlib.sha256(file.content).digest()).decode().lower()
        name = f"assets/{digest[:_NAME_LENGTH]}{file.ending}"
        if not (path := self._folder / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(file.content)
            self._new.append(path)
        return name


def files_of(made: Standalone, responses: Responses, screenshot: Image.Image) -> list[File | None]:
    return [_file(asset, responses, screenshot, made.zoom) for asset in made.assets]


def as_placeholder(file: File | None) -> File | None:
    """Fonts stay, since icons are drawn with them."""
    return file if not file or file.ending in _FONTS.values() else File(_GREY, ".svg")


def masked_file(masker: Masker, file: File | None) -> File | None:
    """A drawing's text is masked. A picture whose metadata is private is written without any."""
    if not file or file.ending in _FONTS.values():
        return file
    if file.ending == ".svg":
        text = masked_html(masker, file.content.decode(errors="surrogateescape"))
        return File(text.encode(errors="surrogateescape"), ".svg")
    try:
        image = Image.open(io.BytesIO(file.content))
        exif = image.getexif()
        notes = [value for name, value in image.info.items() if name != "icc_profile"]
        text = " ".join(n.decode("latin-1") if isinstance(n, bytes) else str(n) for n in notes)
        if not (ExifTags.IFD.GPSInfo in exif or masker.spans(text, is_prose=False)):
            return file
        bare, content = ImageOps.exif_transpose(image).convert("RGBA"), io.BytesIO()
        bare.info = {}
        bare.save(content, "png", compress_level=2)
    except Exception:  # Pillow raises whatever its decoders do
        return file
    return File(content.getvalue(), ".png")


def _file(
    asset: dict[str, Any], responses: Responses, screenshot: Image.Image, zoom: float
) -> File | None:
    if "box" in asset:
        x, y, width, height = (value * zoom for value in asset["box"])
        edges, file = (x, y, x + width, y + height), io.BytesIO()
        if not 1 <= width * height <= math.prod(screenshot.size) * 4:
            return None
        screenshot.crop(edges).save(file, "png", compress_level=2)
        return File(file.getvalue(), ".png")
    if "svg" in asset:
        content, kind = asset["svg"].encode(errors="replace"), "image/svg+xml"
    elif found := responses.get(asset["url"]):
        content, kind = found.body, dict(found.headers).get("content-type", "").partition(";")[0]
    else:
        try:
            kind, _, content = parse_data_uri(asset["url"])
        except ValueError:
            return None
    if kind == "image/svg+xml":
        return File(_ACTIVE.sub(b"", content), ".svg")
    ending = mimetypes.guess_extension(kind) if kind.startswith("image/") else None
    return File(content, _FONTS.get(content[:4]) or ending or ".img")
