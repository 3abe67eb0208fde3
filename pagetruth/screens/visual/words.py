"""Headings, links and plain lines, each around its words alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pagetruth.records.geometry import joined_lines, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Box, Element, is_box_doubtful
from pagetruth.screens.visual.page import Component, Look, RenderedPage, font_size, has_words

# In sizes of the page's running text.
_LARGER, _HEADLINE = 1.12, 1.6
_LEAST_HEADLINE, _MOST_HEADING_LINES = 22, 5
_BOLD = 600


def words_in(
    rendered: RenderedPage, links: list[Component], taken: set[int]
) -> Iterator[Component]:
    """`taken` has the elements whose words are part of a control's box."""
    written = [e for e in rendered.shown if has_words(e) and e.id not in taken]
    usual = _usual_size(written)
    link_of = {part.id: link.element for link in links for part in rendered.parts(link.element)}
    groups: dict[tuple[Look, int], list[Element]] = defaultdict(list)
    for element in written:
        if heading := _heading_around(rendered, element, usual):
            groups[Look.HEADING, heading.id].append(element)
        elif link := link_of.get(element.id):
            groups[Look.LINK, link.id].append(element)
        elif is_box_doubtful(element):
            yield from (Component(Look.TEXT, line, element, True) for line in element.lines)
        else:
            groups[Look.TEXT, _block_of(rendered, element).id].append(element)

    for (look, number), parts in groups.items():
        owner, is_doubtful = rendered.record.elements[number], any(map(is_box_doubtful, parts))
        lines = joined_lines(line for part in parts for line in part.lines)
        if look is Look.HEADING and len(lines) > _MOST_HEADING_LINES:
            look = Look.TEXT
        if look is not Look.TEXT and not _wraps_among_others(rendered, owner, parts, lines):
            lines = [union(lines)]
        yield from (Component(look, line, owner, is_doubtful) for line in lines)


def _usual_size(written: list[Element]) -> float:
    sizes = Counter[float]()
    for element in written:
        sizes[font_size(element)] += len(element.text)
    # A screen may hold little but a headline.
    return min(sizes.most_common(1)[0][0], 18) if sizes else 16


def _block_of(rendered: RenderedPage, element: Element) -> Element:
    lineage = [element, *rendered.ancestors(element)]
    inline = ("inline", "contents", "ruby")
    return next((e for e in lineage if not e.style.display.startswith(inline)), element)


def _heading_around(rendered: RenderedPage, element: Element, usual: float) -> Element | None:
    """A heading stands out from the running text, whatever its tag."""
    size, lineage = font_size(element), [element, *rendered.ancestors(element)]
    if marked := next((e for e in lineage if e.category is Category.HEADING), None):
        is_bold = (
            float(marked.style.font_weight) >= _BOLD or float(element.style.font_weight) >= _BOLD
        )
        if is_bold or max(size, font_size(marked)) >= usual * _LARGER:
            return marked
    return _block_of(rendered, element) if size >= max(usual * _HEADLINE, _LEAST_HEADLINE) else None


def _wraps_among_others(
    rendered: RenderedPage, owner: Element, own: list[Element], lines: list[Box]
) -> bool:
    """If so, a single box would include other elements' text."""
    if len(lines) < 2:
        return False
    whole, ids = union(lines), {part.id for part in own}
    others = (part for part in rendered.parts(_block_of(rendered, owner)) if part.id not in ids)
    return any(
        share_within(line, whole) > 0.3 for part in others if has_words(part) for line in part.lines
    )
