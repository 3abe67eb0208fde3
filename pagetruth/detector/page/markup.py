"""The HTML of a page's parts, with placeholder words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from importlib.resources import files
from itertools import cycle, pairwise
from statistics import median
from textwrap import indent

from pagetruth.detector.page.layout import arranged, columns_of, has_own_caption, rows_of
from pagetruth.detector.page.parts import (
    CONTROLS,
    FIELDS,
    MARKS,
    Found,
    Part,
    X,
    Y,
    group,
    parts_of,
)

_WORDS = "lorem ipsum dolor sit amet elit sed do tempor ut labore et magna enim ad minim quis"
_PICTURE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E"
# In CSS pixels.
_USUAL_HEIGHTS = {"text": 22, "link": 22, "button": 38, "text_input": 38, "select": 38}
_LETTER, _LINE, _WIDEST_GAP = 10, 24, 48
_NARROWEST_PAGE, _WIDEST_PAGE = 480, 1200
_SLACK = 1.2
"""Letters differ in width, so the page is a little wider than its words need."""
_TAGS = {"form": "form", "navigation": "nav", "dialog": "dialog", "list": "ul", "menu": "menu"}
_PLAIN = {
    "text_input": '<input type="text"{own}>',
    "slider": '<input type="range"{own}>',
    "select": "<select{own}><option>{words}</option></select>",
    "button": '<button type="button"{own}>{words}</button>',
    "tab": '<button type="button" role="tab"{own}>{words}</button>',
    "link": '<a href="#"{own}>{words}</a>',
    "heading": "<h2{own}>{words}</h2>",
    "text": "<p{own}>{words}</p>",
    "paragraph": "<p{own}>{words}</p>",
    "progress_bar": '<progress value="0.6"{own}></progress>',
    "icon": '<span class="icon" role="img" aria-label="Icon"{own}></span>',
    "image": f'<img src="{_PICTURE}" alt="Picture" style="aspect-ratio:{{shape}}"{{own}}>',
    "video": '<video controls style="aspect-ratio:{shape}"{own}></video>',
}


def page_of(detections: Sequence[Found], title: str) -> str:
    """An element's `data-detection` is its place in `detections`."""
    body, width = "", float(_WIDEST_PAGE)
    if parts := parts_of(detections):
        whole, zoom = group("column", parts), _zoom(detections)
        width = min(width, whole.size(X) * zoom)
        # A dialog lies over the page, so it has no place among its rows.
        dialogs = [part for part in parts if part.name == "dialog"]
        rest = [part for part in parts if part.name != "dialog"]
        whole.children = dialogs + ([arranged(rest)] if rest else [])
        body = _Writer(width / whole.size(X)).html(whole)
    width = max(width * _SLACK, _NARROWEST_PAGE)
    style = files(__package__).joinpath("page.css").read_text()
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n"
        f'<main style="max-width:{width:.0f}px">\n{body}\n</main>\n</html>\n'
    )


def _zoom(detections: Sequence[Found]) -> float:
    """CSS pixels for each of the image's, such that lines and controls get their usual height."""
    heights = _USUAL_HEIGHTS | dict.fromkeys(MARKS | {"heading"}, _LINE)
    zooms = [
        heights[name] / box[3] for name, box, _ in detections if name in heights and box[3] > 0
    ]
    return median(zooms) if zooms else 1


def _numbered(part: Part) -> str:
    return "" if part.number is None else f' data-detection="{part.number}"'


def _tag(name: str, attributes: str, content: Sequence[str]) -> str:
    return "\n".join([f"<{name}{attributes}>", *(indent(c, "  ") for c in content), f"</{name}>"])


class _Writer:
    def __init__(self, zoom: float) -> None:
        self._zoom = zoom
        self._words = cycle(_WORDS.split())
        self._radio_group = 0
        self._captions: dict[Part, Part] = {}
        """For each text, the field to its right."""

    def html(self, part: Part) -> str:
        own = _numbered(part)
        if part.is_group("row", "column"):
            return self._flow(part)
        if part.is_group("label"):
            return self._label(*part.children)
        if part.name == "table":
            return _tag("table", own, list(self._table_rows(part)))
        if part.name in {"list", "menu"}:
            rows = rows_of(part.children) if part.children else []
            items = [_tag("li", "", [self._inside(part, row)]) for row in rows]
            return _tag(_TAGS[part.name], own, items or [f"<li>{self._text(80)}</li>"] * 3)
        if part.name in _TAGS or part.children:
            # A picture with things on it is their background.
            given = {"dialog": " open"}.get(
                part.name, "" if part.name in _TAGS else ' class="panel"'
            )
            content = [self._inside(part, part.children)] if part.children else []
            return _tag(_TAGS.get(part.name, "div"), given + own, content)
        if part.name in MARKS and has_own_caption(part):
            return self._label(part, Part("text", (0, 0, part.size(X) - part.size(Y), 1)))
        if field := self._captions.get(part):
            words = self._text(part.size(X) * self._zoom)
            return f'<label for="field-{field.number}"{own}>{words}</label>'
        if part in self._captions.values():
            return self._leaf(part, f' id="field-{part.number}"')
        return self._leaf(part, f' aria-label="{self._text(90)}"' * (part.name in FIELDS | MARKS))

    def _inside(self, holder: Part, parts: list[Part]) -> str:
        content = arranged(parts)
        if not content.is_group("row", "column"):
            content = group("column", [content])
        return self._flow(replace(content, box=holder.box))

    def _flow(self, flow: Part) -> str:
        """Each cell has its indent and width as shares of the flow's, and its own size."""
        if flow.name == "row":
            pairs = pairwise(flow.children)
            self._captions |= {a: b for a, b in pairs if a.name == "text" and b.name in FIELDS}
        cells, left, top = [], flow.start(X), None
        for part in flow.children:
            start = min(max(left, part.start(X)), flow.end(X))
            width = max(0, min(part.end(X), flow.end(X)) - start)
            style = f"--indent:{(start - left) / flow.size(X):.1%};"
            style += f"--width:{width / flow.size(X):.1%};--size:{part.size(X) * self._zoom:.0f}px"
            if flow.name == "row":
                left = start + width
            elif top is not None:
                style += (
                    f";--gap:{min(max(0, part.start(Y) - top) * self._zoom, _WIDEST_GAP):.0f}px"
                )
            top = part.end(Y)
            cells.append(_tag("div", f' style="{style}"', [self.html(part)]))
        role = ' role="tablist"' * all(part.name == "tab" for part in flow.children)
        is_deep = flow.name == "row" and any(len(p.children) > 2 for p in flow.children)
        return _tag("div", f' class="{flow.name}{" deep" * is_deep}"{role}', cells)

    def _label(self, first: Part, second: Part) -> str:
        control, caption = (first, second) if first.name in MARKS else (second, first)
        words = f"<span>{self._text(caption.size(X) * self._zoom)}</span>"
        if control is first:
            return _tag("label", ' class="choice"', [self._leaf(control), words])
        return _tag("label", "", [words, self._leaf(control)])

    def _leaf(self, part: Part, attributes: str = "") -> str:
        own = attributes + _numbered(part)
        width, height = (part.size(axis) * self._zoom for axis in (X, Y))
        if part.name == "radio":
            return f'<input type="radio" name="choice-{self._radio_group}"{own}>'
        if part.name in CONTROLS | {"heading"}:  # radios that follow each other are one group
            self._radio_group += 1
        if part.name in MARKS:
            role = ' role="switch"' * (part.name == "switch")
            return f'<input type="checkbox"{role}{own}>'
        if part.name == "text_input" and height > 3 * _LINE:
            return f'<textarea rows="{height / _LINE:.0f}"{own}></textarea>'
        if part.name not in _PLAIN:  # of the user's own class set
            return f'<div class="panel"{own}>{escape(part.name)}</div>'
        room = {
            "paragraph": width * max(3, round(height / _LINE)) * 0.9,
            "heading": width / 1.6,
            **dict.fromkeys(["button", "select"], min(width - _LINE, 110)),
        }.get(part.name, width)
        words = self._text(room) if "{words}" in _PLAIN[part.name] else ""
        return _PLAIN[part.name].format(own=own, words=words, shape=f"{width / height:.2f}")

    def _table_rows(self, table: Part) -> Iterator[str]:
        if not table.children:
            yield from (_tag("tr", "", [f"<td>{self._text(60)}</td>"] * 3) for _ in range(3))
            return
        columns = columns_of(table.children)
        for row in rows_of(table.children):
            cells = []
            for column in columns:
                parts = [part for part in column if part in row]
                content = [self._inside(group("", column), parts)] if parts else []
                share = group("", column).size(X) / table.size(X)
                cells.append(_tag("td", f' style="width:{share:.1%}"', content))
            yield _tag("tr", "", cells)

    def _text(self, width: float) -> str:
        """As many words as fit, and at least one letter."""
        letters, text = max(1, int(width / _LETTER)), next(self._words)
        while len(longer := f"{text} {next(self._words)}") <= letters:
            text = longer
        return text[:letters].capitalize()
