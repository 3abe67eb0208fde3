"""Rows and columns, found by cutting along the gaps between parts."""

from collections.abc import Sequence

from pagetruth.detector.page.parts import FIELDS, MARKS, Part, X, Y, group

# Shares of a part's height that are trimmed from each side, until a gap opens. Drawn boxes overlap.
_TRIMS = (0.2, 0.35, 0.5)
_WIDEST_MARK = {"checkbox": 1.6, "radio": 1.6, "switch": 3}
_LEAST_SIDEBAR_ROWS, _MOST_SHARED_ROWS = 3, 0.6


def arranged(parts: Sequence[Part]) -> Part:
    """One tree of rows and columns, in reading order. `parts` must not be empty."""
    return _cut(_with_captions(parts))


def rows_of(parts: Sequence[Part]) -> list[list[Part]]:
    return _split(parts, Y, _TRIMS[0])


def columns_of(parts: Sequence[Part]) -> list[list[Part]]:
    return _split(parts, X, _TRIMS[0])


def _split(parts: Sequence[Part], axis: int, trim: float) -> list[list[Part]]:
    def span(part: Part) -> tuple[float, float]:
        # A group is trimmed like its smallest member, and a picture like a line of text.
        margin = trim * min(*part.box[2:], *(c.size(Y) for c in part.children), 2 * usual)
        return part.start(axis) + margin, part.end(axis) - margin

    usual = sorted(part.size(Y) for part in parts)[len(parts) // 2]
    runs: list[list[Part]] = []
    reach = float("-inf")
    for part in sorted(parts, key=span):
        start, end = span(part)
        if start > reach:
            runs.append([])
        runs[-1].append(part)
        reach = max(reach, end)
    return runs


def _cut(parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    for trim in _TRIMS:
        rows = _split(parts, Y, trim)
        if len(rows) > 1 and len(blocks := _blocks(rows)) > 1:
            return group("column", _paragraphs([_cut(block) for block in blocks]))
        if len(columns := _split(parts, X, trim)) > 1:
            return group("row", [_cut(column) for column in columns])
    # No gap runs through. The largest part is what blocks it, as an open menu does.
    largest = max(parts, key=lambda part: part.area)
    rest = _cut([part for part in parts if part is not largest])
    pieces = [largest, *(rest.children if rest.is_group("column") else [rest])]
    return group("column", sorted(pieces, key=lambda part: part.start(Y)))


def _blocks(rows: list[list[Part]]) -> list[list[Part]]:
    """Joins the rows that are read column by column: cards, and a sidebar beside the content."""
    blocks = []
    while rows:
        count = max(_card_rows(rows), _sidebar_rows(rows))
        blocks.append([part for row in rows[:count] for part in row])
        rows = rows[count:]
    return blocks


def _card_rows(rows: list[list[Part]]) -> int:
    """Pictures side by side, each with its own things below it."""
    block, count = list(rows[0]), 1
    cards = columns_of(block)
    if len(cards) < 2 or any(min(c, key=lambda p: p.start(Y)).name != "image" for c in cards):
        return 1
    for row in rows[1:]:
        is_next = any(part.name == "image" for part in row) or len(columns_of(row)) < 2
        if is_next or len(columns_of(block + row)) != len(cards):
            break
        block, count = block + row, count + 1
    return count


def _sidebar_rows(rows: list[list[Part]]) -> int:
    """The sides of a form or a table share their rows, and those of a sidebar do not."""
    block, count = list(rows[0]), 1
    if len(columns := columns_of(block)) < 2:
        return 1
    for row in rows[1:]:
        if len(wider := columns_of(block + row)) < 2:
            break
        block, count, columns = block + row, count + 1, wider
    for side in (columns[0], columns[-1]):
        rest = [part for column in columns if column is not side for part in column]
        own, others = ([group("row", row) for row in rows_of(each)] for each in (side, rest))
        shared = sum(
            any(abs(a.middle(Y) - b.middle(Y)) < min(a.size(Y), b.size(Y)) / 2 for b in others)
            for a in own
        )
        fewest = min(len(own), len(others))
        if fewest >= _LEAST_SIDEBAR_ROWS and shared < _MOST_SHARED_ROWS * fewest:
            return count
    return 1


def _with_captions(parts: Sequence[Part]) -> list[Part]:
    """Joins a caption to its control as a `label`, so that no narrow screen parts them."""
    free = list(parts)
    for control in sorted(parts, key=lambda part: part.start(X)):
        texts = [part for part in free if part.name == "text"]
        for pair in _captioned(control, texts):
            label = group("label", pair)
            others = [part for part in free if part not in pair]
            if not any(part.share_in(label) > 0.3 for part in others):
                free = [*others, label]
                break
    return free


def _captioned(control: Part, texts: list[Part]) -> list[list[Part]]:
    """The control with each text that may be its caption, in reading order. The best is first."""
    height = control.size(Y)
    beside = [text for text in texts if text.is_in_line(control, Y)]
    beside.sort(key=lambda text: -text.overlap(control, X))
    if control.name in MARKS and not has_own_caption(control):
        after = (text for text in beside if text.middle(X) > control.end(X))
        return [[control, text] for text in after if -text.overlap(control, X) < 1.5 * height]
    if control.name not in FIELDS:
        return []
    above = [
        text
        for text in texts
        if text.middle(Y) < control.start(Y)
        and -text.overlap(control, Y) < text.size(Y)
        and abs(text.start(X) - control.start(X)) < 1.5 * text.size(Y)
    ]
    return [[text, control] for text in sorted(above, key=lambda text: -text.end(Y))]


def has_own_caption(mark: Part) -> bool:
    """In a drawing, the box of a checkbox takes in its caption."""
    return mark.size(X) > _WIDEST_MARK[mark.name] * mark.size(Y)


def _paragraphs(pieces: list[Part]) -> list[Part]:
    """Joins the long lines of a paragraph, so that it can wrap anew."""
    runs: list[list[Part]] = []
    for part in pieces:
        last = runs[-1][-1] if runs else None
        goes_on = (
            last is not None
            and last.name == part.name == "text"
            and last.size(X) > max(12 * last.size(Y), 0.8 * part.size(X))
            and max(abs(last.start(X) - part.start(X)), -last.overlap(part, Y)) < last.size(Y) / 2
        )
        if not goes_on:
            runs.append([])
        runs[-1].append(part)
    return [Part("paragraph", group("", run).box) if run[1:] else run[0] for run in runs]
