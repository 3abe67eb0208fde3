"""The plain, responsive HTML of what was drawn."""

from html import escape

from pagetruth.export.classes import PARAGRAPH
from pagetruth.export.drawing.parts import FIELDS, PLACEHOLDER, TOGGLES, Part
from pagetruth.export.drawing.sections import bounds, branches
from pagetruth.records.geometry import centre
from pagetruth.screens.visual import Look

_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Page</title>
<style>
body { font-family: sans-serif; margin: 24px }
.row, .column { display: flex; gap: 12px; align-items: start; max-width: 100% }
.row { flex-wrap: wrap; column-gap: 24px }
.column { flex-direction: column }
.centred { align-items: center }
.panel { border: 1px solid #888; padding: 12px }
h2, p { margin: 0; max-width: 100% }
img, video, input, textarea { max-width: 100% }
img, video { background: #ddd; height: auto }
</style>
"""
_BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E"
_WRAPPERS = {
    Look.NAVIGATION: ("nav", ""),
    Look.DIALOG: ("section", ' class="panel"'),
    Look.MENU: ("section", ' class="panel"'),
}
_TALLEST_LINE = 3.5
"""Of a field with one line, in heights of a capital."""


def html_of(parts: list[Part], scale: float) -> str:
    lines = _nested(parts, scale, frozenset())
    has_fields = any(part.kind in FIELDS | TOGGLES for part in parts)
    return _HEAD + "\n".join(_wrapped("form", "", lines) if has_fields else lines) + "\n"


def _nested(parts: list[Part], scale: float, opened: frozenset[tuple[Look, int]]) -> list[str]:
    """Rows and columns by position, which keep together what the page's own markup did."""
    if len(parts) == 1:
        return [_element(parts[0], scale)]
    for group in parts[0].groups:
        is_new = group[0] in _WRAPPERS and group[0] not in {look for look, _ in opened}
        if is_new and all(group in part.groups for part in parts):
            return _wrapped(*_WRAPPERS[group[0]], _nested(parts, scale, opened | {group}))
    children = branches(parts)
    for pieces in (children, [[part] for part in parts]):
        for name, axis in [("column", 1), ("row", 0)]:
            if len(bands := _bands(pieces, axis)) > 1:
                is_centred = name == "column" and _are_centred(bands, parts[0].size)
                inner = [line for band in bands for line in _nested(band, scale, opened)]
                return _wrapped("div", f' class="{name}{" centred" * is_centred}"', inner)
    inner = [line for child in children for line in _nested(child, scale, opened)]
    return _wrapped("div", ' class="column"', inner)


def _bands(pieces: list[list[Part]], axis: int) -> list[list[Part]]:
    """Joins the pieces that overlap along an axis."""
    bands: list[list[Part]] = []
    end = 0.0
    for piece in sorted(pieces, key=lambda piece: bounds(piece)[axis]):
        box = bounds(piece)
        if not bands or box[axis] > end - min(piece[0].size, box[axis + 2]) / 2:
            bands.append([])
            end = box[axis]
        bands[-1] += piece
        end = max(end, box[axis] + box[axis + 2])
    return [sorted(band, key=lambda part: part.path) for band in bands]


def _are_centred(rows: list[list[Part]], tolerance: float) -> bool:
    lefts, middles = zip(*((box[0], centre(box)[0]) for box in map(bounds, rows)), strict=True)
    return bool(max(middles) - min(middles) < tolerance < max(lefts) - min(lefts))


def _wrapped(tag: str, attributes: str, lines: list[str]) -> list[str]:
    return [f"<{tag}{attributes}>", *(f"  {line}" for line in lines), f"</{tag}>"]


def _element(part: Part, scale: float) -> str:
    words = escape(" ".join(part.words.splitlines()))
    if part.kind in TOGGLES:
        kind = "radio" if part.kind == Look.RADIO else "checkbox"
        role = ' role="switch"' * (part.kind == Look.SWITCH)
        mark = f'<input type="{kind}"{role}{" checked" * part.is_checked}>'
        inside = f"{words} {mark}" if part.is_caption_first else f"{mark} {words}"
        return f"<label>{inside}</label>" if words else mark
    width, height = (max(1, round(side / scale)) for side in part.box[2:])
    shape = f'width="{width}" style="aspect-ratio: {width} / {height}"'
    hint = f' placeholder="{words}"' * bool(words)
    is_tall = part.box[3] > _TALLEST_LINE * part.size and height > 48
    elements: dict[str, str] = {
        Look.TEXT: f"<span>{words}</span>",
        Look.HEADING: f"<h2>{words}</h2>",
        PARAGRAPH: f'<p style="width: {width}px">{words or PLACEHOLDER}</p>',
        Look.LINK: f'<a href="/">{words}</a>',
        Look.BUTTON: f"<button>{words or '+'}</button>",
        Look.TAB: f'<button role="tab">{words or "+"}</button>',
        Look.TEXT_INPUT: f"<textarea{hint}></textarea>" if is_tall else f"<input{hint}>",
        Look.SELECT: f"<select><option>{words}</option></select>",
        Look.SLIDER: '<input type="range">',
        Look.PROGRESS_BAR: '<progress value="0.5"></progress>',
        Look.IMAGE: f'<img alt="" {shape} src="{_BLANK}">',
        Look.VIDEO: f"<video controls {shape}></video>",
        Look.ICON: "<span>☆</span>",
    }
    return elements[part.kind]
