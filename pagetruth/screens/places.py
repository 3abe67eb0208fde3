"""Where a control is, in words that set it apart from its rivals: the controls like it."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pagetruth.records.geometry import centre, gaps, share_within, union
from pagetruth.records.labels import Category
from pagetruth.records.record import Element
from pagetruth.screens.controls import Control
from pagetruth.screens.screen import Screen
from pagetruth.screens.text import plain
from pagetruth.screens.visual import Look
from pagetruth.screens.visual.page import box_of, font_size, role_of

_LEVELS, _ANCHORS = 7, 4
_HOLDERS = {Look.DIALOG: "dialog", Look.MENU: "open menu", Look.TABLE: "table"}
_CORNER = (0.16, 0.12)
"""As shares of the screen's width and height."""
# In CSS pixels.
_TALLEST_ROW = 110


class Places:
    def __init__(self, screen: Screen, rng: random.Random) -> None:
        self._screen = screen
        self._rendered = screen.rendered
        self._rng = rng
        self._uses = Counter(plain(element.text) for element in screen.written + screen.covered)
        self._uses.update(
            plain(field.state.value or field.attributes.get("placeholder", ""))
            for field in self._rendered.shown
            if field.state and field.tag in {"input", "select", "textarea"}
            if share_within(box_of(field), screen.window) > 0
        )

    def neighbours(self, control: Control, rivals: list[Control]) -> Iterator[str]:
        """Places that quote nearby text, from a region with no rival."""
        tried = set[int]()
        for holder in self._own_holders(control, rivals):
            near = [e for e in self._anchors(holder, control) if e.id not in tried]
            tried |= {e.id for e in near}
            near.sort(key=lambda e: max(gaps(union(e.lines), control.box)))
            for anchor, words in self._quoted(near):
                box = union(anchor.lines)
                across, down = gaps(box, control.box)
                if self._is_row(holder) or min(across, down) >= 0:
                    continue
                if down < 0:
                    yield f'to the {"right" if control.box[0] > box[0] else "left"} of "{words}"'
                else:
                    below = self._rng.choice(["under", "below"])
                    yield f'{below if control.box[1] > box[1] else "above"} "{words}"'
            if self._is_row(holder):
                yield from self._row_names(holder, control)

    def rows(self, control: Control, rivals: list[Control]) -> Iterator[tuple[str, list[Control]]]:
        """The names of the control's row, each with the rivals in that row."""
        for holder in filter(
            self._is_row, islice(self._rendered.ancestors(control.element), _LEVELS)
        ):
            yield from (
                (name, self._among(rivals, holder)) for name in self._row_names(holder, control)
            )

    def words_beside(self, control: Control, rivals: list[Control]) -> str:
        """All that is written in the largest region with no rival, up to its row."""
        words = ""
        for holder in self._own_holders(control, rivals):
            if (
                not holder.visible_box
                or self._rendered.size(holder.visible_box)[1] > 4 * _TALLEST_ROW
            ):
                break
            inside = (e for e in self._screen.lasting if self._rendered.contains(holder, e))
            words = " ".join(text for e in inside for text in e.line_texts)
        return words

    def corner(self, control: Control) -> str | None:
        _, top, width, height = self._screen.window
        x, y = centre(control.box)
        across, down = x / width, (y - top) / height
        if min(across, 1 - across) > _CORNER[0] or min(down, 1 - down) > _CORNER[1]:
            return None
        sides = "top" if down < 0.5 else "bottom", "left" if across < 0.5 else "right"
        return f"in the {' '.join(sides)} corner"

    def has_hidden_twin(self, control: Control) -> bool:
        """One that is covered, or cut off before it. If so, nobody can tell how far to count."""
        own, window = control.element, self._screen.window
        cut = [
            other
            for other in self._rendered.shown
            if other.id < own.id
            and other.name == own.name
            and 0 < other.visible_fraction * share_within(box_of(other), window) < 0.9
        ]
        return any(
            other.role == own.role and (other.name == own.name or not control.label)
            for other in self._screen.covered + cut
        )

    def is_framed(self, control: Control) -> bool:
        around = [control.element, *islice(self._rendered.ancestors(control.element), 2)]
        return any(
            share_within(box_of(e), control.box) > 0.5 and self._rendered.edges(e)
            for e in around
            if e.visible_box
        )

    def is_in_open_menu(self, control: Control) -> bool:
        menus = (c.element for c in self._screen.components if c.look is Look.MENU)
        return any(self._rendered.contains(menu, control.element) for menu in menus)

    def _own_holders(self, control: Control, rivals: list[Control]) -> Iterator[Element]:
        for holder in islice(self._rendered.ancestors(control.element), _LEVELS):
            if len(self._among(rivals, holder)) > 1:
                return
            yield holder

    def _is_row(self, holder: Element) -> bool:
        """A table's row, or one of several wide, flat items of a list."""
        if holder.tag == "tr" or role_of(holder) == "row":
            return True
        box, parent = holder.visible_box, self._rendered.parent(holder)
        if (
            not (box and parent)
            or box[2] < 4 * box[3]
            or self._rendered.size(box)[1] > _TALLEST_ROW
        ):
            return False
        return any(
            other is not holder
            and (other.tag, other.attributes.get("class"))
            == (holder.tag, holder.attributes.get("class"))
            and other.box
            and (other.box[0], other.box[2]) == (box[0], box[2])
            for other in self._rendered.children(parent)
        )

    def _row_names(self, row: Element, control: Control) -> Iterator[str]:
        """Words on another line than the control name its row only if no other text has them."""
        for anchor, words in self._quoted(self._anchors(row, control)):
            others = (plain(e.text) for e in self._screen.written if e is not anchor)
            is_beside = gaps(union(anchor.lines), control.box)[1] < 0
            if is_beside or not any(plain(words) in text for text in others):
                yield f'in the row of "{words}"'

    def _quoted(self, anchors: list[Element]) -> Iterator[tuple[Element, str]]:
        """The most prominent first."""
        anchors = sorted(anchors, key=lambda e: (-font_size(e), -float(e.style.font_weight)))
        quoted = ((e, words) for e in anchors if (words := self._screen.label_of([e])))
        return islice(quoted, _ANCHORS)

    def containers(
        self, control: Control, rivals: list[Control]
    ) -> Iterator[tuple[str, list[Control]]]:
        """The control's containers that exclude some rival, each with the rivals inside it."""
        found = []
        for holder in islice(self._rendered.ancestors(control.element), _LEVELS + 2):
            written = [e for e in self._screen.lasting if self._rendered.contains(holder, e)]
            if holder.visible_box and written and (title := self._title(holder, written, control)):
                is_card = self._rendered.edges(holder) >= 3 and holder.tag != "fieldset"
                place = f'in the "{title}" {"card" if is_card else "section"}'
                found.append((place, self._among(rivals, holder)))
                break
        for component in self._screen.components:
            if component.look in _HOLDERS and share_within(control.box, component.box) > 0.9:
                found.append(
                    (f"in the {_HOLDERS[component.look]}", self._among(rivals, component.element))
                )
        return (each for each in found if control in each[1] and len(each[1]) < len(rivals))

    def _title(self, holder: Element, written: list[Element], control: Control) -> str:
        first = written[0]
        lineage = [first, *islice(self._rendered.ancestors(first), 2)]
        heading = next(
            (e for e in lineage if e.tag == "legend" or e.category is Category.HEADING), None
        )
        if not heading or len(self._rendered.parts(heading)) > 3 or not holder.box:
            return ""
        is_top = holder.box[1] >= self._screen.window[1] - 40 and first.lines[0][1] < control.box[1]
        is_unique = first in self._anchors(holder, control)
        is_all = self._rendered.lines_in(heading) == first.lines
        return self._screen.label_of([first]) if is_top and is_unique and is_all else ""

    def _anchors(self, holder: Element, control: Control) -> list[Element]:
        return [
            element
            for element in self._screen.lasting
            if self._rendered.contains(holder, element)
            and not self._rendered.contains(control.element, element)
            and self._uses[name := plain(element.text)] == 1
            and name != plain(control.label)
            and len(name) > 2
            and not self._is_in_sentence(element)
            and len(element.lines) <= 2
            and element.visible_fraction > 0.9
            and len(self._rendered.lines_in(element)) == len(element.lines)
            and share_within(union(element.lines), control.box) == 0
            and self._screen.is_whole(box_of(element))
        ]

    def _is_in_sentence(self, element: Element) -> bool:
        above, starts = self._rendered.parent(element), [line[0] for line in element.lines]
        is_continued = starts[0] - starts[-1] > 4 * font_size(element) * self._rendered.scale
        return element.style.display == "inline" and (is_continued or bool(above and above.lines))

    def _among(self, controls: list[Control], holder: Element) -> list[Control]:
        return [control for control in controls if self._rendered.contains(holder, control.element)]
