"""Pictures, each once, however many elements draw it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from pagetruth.records.geometry import area, gaps, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Element, is_box_doubtful
from pagetruth.screens.visual.page import (
    LARGEST_ICON,
    Component,
    Look,
    RenderedPage,
    box_of,
    is_picture,
)

_SAME = 0.8
_LEAST_TILE = 100


def pictures_in(rendered: RenderedPage, taken: set[int]) -> Iterator[Component]:
    pictures = [e for e in rendered.shown if is_picture(e) and e.id not in taken]
    found = []
    for holder, tiles in _mosaics(rendered, pictures).items():
        found.append(
            Component(Look.IMAGE, union(map(box_of, tiles)), rendered.record.elements[holder])
        )
        ids = {tile.id for tile in tiles}
        pictures = [picture for picture in pictures if picture.id not in ids]
    found += [Component(_look(rendered, e), box_of(e), e, is_box_doubtful(e)) for e in pictures]

    kept: list[Component] = []
    for component in sorted(found, key=lambda component: -area(component.box)):
        # Largest first, so that only the last few can be of its size.
        for other in reversed(kept):
            if area(other.box) * _SAME > area(component.box):
                kept.append(component)
                break
            if share_within(other.box, component.box) >= _SAME:
                break
        else:
            kept.append(component)
    yield from kept


def _look(rendered: RenderedPage, picture: Element) -> Look:
    if picture.category in {Category.VIDEO, Category.ICON}:
        return Look(picture.category)
    return Look.ICON if max(rendered.size(box_of(picture))) <= LARGEST_ICON else Look.IMAGE


def _mosaics(rendered: RenderedPage, pictures: list[Element]) -> dict[int, list[Element]]:
    """Equal squares, placed one by one with no gap, as the tiles of a map are."""
    groups: dict[tuple[int, int], list[Element]] = defaultdict(list)
    for picture in pictures:
        width, height = rendered.size(picture.box or box_of(picture))
        if width >= _LEAST_TILE and abs(width - height) < 1:
            lineage = [picture, *islice(rendered.ancestors(picture), 2)]
            placed = [e for e in lineage[:2] if e.style.position == "absolute"]
            # The outermost of its own size, since a tile may lie in a wrapper.
            own = [e for e in placed if e.box and e.box[2:] == (picture.box or e.box)[2:]]
            if own and own[-1].parent is not None:
                groups[own[-1].parent, round(width)].append(picture)

    def abut(tiles: list[Element]) -> bool:
        boxes = list(map(box_of, tiles))
        return all(any(abs(max(gaps(a, b))) <= 1 for b in boxes if b is not a) for a in boxes)

    return {holder: tiles for (holder, _), tiles in groups.items() if abut(tiles)}
