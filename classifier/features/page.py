"""Facts about a capture that several features share, computed once."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from classifier.features.ink import Ink
from classifier.features.pictures import find_pictures
from pagetruth.records.labels import Category
from pagetruth.records.record import Element, Record

_FRAME_NAME = re.compile(r"nav|menu|side|footer|breadcrumb|header|topbar|left", re.IGNORECASE)
_PROMINENT_TEXTS = 3
_SAMPLE_LENGTH = 700
_MAX_LINES_COMPARED = 500
_THUMBNAIL_WIDTH = 160


class Page:
    """A capture's shared facts. Text lengths are in line heights, comparable across scripts."""

    def __init__(self, record: Record, image: Image.Image, overview: Image.Image) -> None:
        """`image` need only cover the first screen."""
        self.record = record
        self.ink = Ink(record, overview)
        self.pictures = find_pictures(record, self.ink)
        self.scale = record.viewport.scale
        self.screen_height = record.viewport.height * self.scale
        self.visible: list[Element] = []
        self.content: list[Element] = []
        """The visible elements with a category, outside the site's header, menus and footer."""
        self.framed: set[int | None] = set()
        self.linked: set[int | None] = set()
        self.lengths: dict[int, float] = {}
        self._survey()
        self.texts = [record.elements[n] for n in self.lengths]
        self.content_texts = [e for e in self.content if e.id in self.lengths]
        self.prose = [e for e in self.content_texts if e.id not in self.linked]
        self.link_texts = [e for e in self.texts if e.id in self.linked]
        self.total_length = self.length(self.texts)

        by_size = sorted(self.content_texts or self.texts, key=lambda e: -e.lines[0][3])
        self.prominent = by_size[:_PROMINENT_TEXTS]
        self.heading = " ".join(e.text[:120] for e in self.prominent).lower()
        self.title = record.title.lower()
        self.opening = " ".join(e.text[:300] for e in self.prose[:20])[:_SAMPLE_LENGTH].lower()
        self._said: dict[re.Pattern[str], list[bool]] = {}

        self.start = " ".join(e.text for e in self.texts[:40])[: _SAMPLE_LENGTH * 3].lower()
        self.classed = [(e, e.attributes["class"]) for e in self.visible if "class" in e.attributes]

        first_screen = (0, 0, image.width, min(image.height, round(self.screen_height)))
        small = image.reduce(max(1, image.width // _THUMBNAIL_WIDTH), first_screen)
        self.colours: NDArray[np.int16] = np.asarray(small, dtype=np.int16)
        self.grey: NDArray[np.int16] = np.asarray(small.convert("L"), dtype=np.int16)

    def places_saying(self, words: re.Pattern[str]) -> list[bool]:
        """Whether the words are in the title, the largest texts, and the content's start."""
        if words not in self._said:
            places = self.title, self.heading, self.opening
            self._said[words] = [bool(words.search(text)) for text in places]
        return self._said[words]

    def length(self, elements: Iterable[Element]) -> float:
        return sum(self.lengths[element.id] for element in elements)

    def text_share(self, test: Callable[[Element], object]) -> float:
        return self.length(filter(test, self.texts)) / max(1, self.total_length)

    def count(self, *categories: Category) -> int:
        return sum(element.category in categories for element in self.content)

    def overlapping_share(self, above: float) -> float:
        written = [e for e in self.visible if e.lines and e.lines[0][1] < above]
        lines = [line for e in written[:_MAX_LINES_COMPARED] for line in e.lines[:4]]
        if len(lines) < 2:
            return 0
        x, y, width, height = np.array(lines[:_MAX_LINES_COMPARED], dtype=np.float32).T
        # Only the middle half of a line's height is full of letters.
        middle = y + height / 2
        a, b = np.nonzero(np.abs(middle[:, None] - middle) < np.minimum.outer(height, height) / 2)
        shared = np.minimum(x[a] + width[a], x[b] + width[b]) - np.maximum(x[a], x[b])
        clashes = (a != b) & (shared > np.minimum(height[a], height[b]))
        return len(set(a[clashes].tolist())) / len(x)

    def _survey(self) -> None:
        framed = self.framed
        for element in self.record.elements:
            number = element.id
            if element.parent in self.linked or element.category is Category.LINK:
                self.linked.add(number)
            if element.parent in framed or self._is_frame(element):
                framed.add(number)
            if not element.visible_box:
                continue
            self.visible.append(element)
            # A column of running text is content, even if it stands where a menu would.
            is_running_text = len(element.lines) > 3 and number not in self.linked
            if element.category and (is_running_text or number not in framed):
                self.content.append(element)
            if element.lines and element.category is not Category.ICON:
                self.lengths[number] = sum(max(w / h, 1) for _, _, w, h in element.lines if h)

    def _is_frame(self, element: Element) -> bool:
        """Whether it is named as a header, menu or footer, and is positioned like one."""
        if not element.visible_box or element.tag in {"html", "body", "a", "span", "li", "p"}:
            return False
        attributes = element.attributes
        names = f"{element.tag} {attributes.get('class', '')} {attributes.get('id', '')}"
        if not _FRAME_NAME.search(names):
            return False
        x, y, width, height = element.visible_box
        page_width, page_height = self.record.screenshot.width, self.record.screenshot.height
        if "foot" in names.lower():
            return width > page_width / 2 and y > self.screen_height / 8 and "card" not in names
        is_at_side = x + width < page_width * 0.35 or x > page_width * 0.7
        is_column = is_at_side and height > min(page_height / 4, width / 2)
        return is_column or (y + height < self.screen_height * 0.3 and width > page_width / 4)
