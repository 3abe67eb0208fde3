"""Pages whose targets each get a colour of their own, so the screenshot says where they are.

`data-box`, `data-text` and `data-image` name a target. It must be visible, unless `data-hidden`
gives the reason why it is not, or is `maybe`.
"""

import io
import itertools
import re

import msgspec
import numpy as np
from PIL import Image

from tests.support.web import Answer

TARGET = re.compile(r'<(\w+) data-(box|text|image)="([^"]+)"([^>]*)>')
_LEVELS = (23, 61, 101, 139, 181, 223)
_COLOURS = [bytes(c).hex() for c in itertools.product(_LEVELS, repeat=3) if len(set(c)) > 1]
_STYLES = {
    "box": "width:120px;height:60px;background:#{}",
    "text": "font:bold 26px/1.3 sans-serif;color:#{}",
    "image": "display:block;width:120px;height:60px",
}


def png(colour, clear_from=None):
    """A picture of 120 by 60 in one colour, and transparent from one column on."""
    image, file = Image.new("RGBA", (120, 60), f"#{colour}"), io.BytesIO()
    if clear_from is not None:
        image.paste((0, 0, 0, 0), (clear_from, 0, 120, 60))
    image.save(file, "png")
    return Answer(file.getvalue(), kind="image/png")


def serve_pictures(site):
    site.answers |= {f"/{colour}.png": png(colour) for colour in [*_COLOURS, "eeeeee", "ffffff"]}
    site.answers |= {"/half.png": png("eeeeee", 60), "/clear.png": png("eeeeee", 0)}


def coloured(html, first=0):
    """Give each target its colour. `HEX` in a target's tag stands for it."""
    colours = (_COLOURS[n * 11 % len(_COLOURS)] for n in itertools.count(first))

    def paint(found):
        tag, kind, name, rest = found.groups()
        colour, own = next(colours), re.search(r' style="([^"]*)"', rest)
        style = f"{_STYLES[kind].format(colour)};{own[1] if own else ''}"
        source = ' src="/HEX.png"' if kind == "image" and "HEX" not in rest else ""
        opening = f'<{tag} data-{kind}="{name}" data-colour="HEX" style="{style}"{source}{rest}>'
        return opening.replace("HEX", colour)

    return TARGET.sub(paint, html)


class Shot:
    def __init__(self, record, image):
        self.record = record
        self.image = image.convert("RGB")
        pixels = np.frombuffer(self.image.tobytes("raw", "BGRX"), "<u4")
        self._packed = pixels.reshape(self.image.height, self.image.width)
        self.targets = {
            e["attributes"][key]: e
            for e in self.record["elements"]
            for key in ("data-box", "data-text", "data-image")
            if key in e["attributes"]
        }

    @classmethod
    def stored(cls, project, row):
        return cls(project.record(row), Image.open(project.store / row["screenshot"]))

    @classmethod
    def taken(cls, shot):
        return cls(msgspec.json.decode(msgspec.json.encode(shot.record)), shot.image)

    def fault(self, name, may_hide=False):
        """What is wrong with a target's label, going by the pixels."""
        element = self.targets[name]
        ink = self._packed == int(element["attributes"]["data-colour"], 16)
        truth = _bounds(ink) if np.count_nonzero(ink) >= 6 else None
        is_text = "data-text" in element["attributes"]
        claim = element["lines"] if is_text else element["visible_box"]
        expected = element["attributes"].get("data-hidden")
        if not may_hide and expected not in {"maybe", element["hidden"]}:
            return f"is hidden as {element['hidden']}, not {expected}; pixels at {truth}"
        if not (truth and claim):
            return f"has pixels at {truth} and the label {claim}" if truth or claim else None
        if not is_text:
            edges = np.array([[x, y, x + w, y + h] for x, y, w, h in (truth, claim)])
            return f"is at {truth}, not {claim}" if np.ptp(edges, axis=0).max() > 2.5 else None
        for x, y, w, h in np.round(claim).astype(int):
            held = _bounds(ink[y : y + h, x : x + w])
            if not held or w - held[2] > 32:
                return f"has the empty or loose line {[x, y, w, h]}"
        for x, y, w, h in np.round(claim).astype(int):
            ink[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2] = False
        return f"has ink outside its lines, at {_bounds(ink)}" if ink.any() else None


def _bounds(mask):
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        return None
    return [int(v) for v in (columns[0], rows[0], np.ptp(columns) + 1, np.ptp(rows) + 1)]
