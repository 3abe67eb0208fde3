"""The order in which a site's links are worth a capture: the least like those taken first."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagetruth.net.urls import PageUrl
from pagetruth.net.urls.templates import ANY, ANY_FILE, Parts, Template, is_form_word, parts_of

_SAME_PAGE = 3
"""Another sort order or page number of a taken page counts as this many more of its template."""


class Option(NamedTuple):
    page: PageUrl
    template: Template
    score: float
    """Its parent's."""
    leads_on: bool
    """Its own links would be followed."""
    is_in_menu: bool
    seen: int
    """How many captures link to it."""


class Taken:
    """Counts of the pages that a site's cap has been spent on."""

    def __init__(self) -> None:
        self._templates = Counter[Template]()
        self._pages = set[tuple[str, Parts]]()
        self._branches = Counter[tuple[str, ...]]()
        self._endings = Counter[str]()

    def add(self, page: PageUrl, template: Template, count: int = 1) -> None:
        if not self._templates[template]:
            self._branches.update(template.path[:n] for n in range(1, len(template.path) + 1))
            self._endings[_ending(template)] += 1
        self._templates[template] += count
        self._pages.add(_content(page))

    def best_first(self, options: Sequence[Option]) -> Iterator[tuple[int, int]]:
        """Takes each option in turn. Gives its place, and how many of its template came before."""
        queues = self._queues(options)
        sizes = Counter(t for t, _ in {(o.template, _content(o.page)) for o in options})

        def head(template: Template) -> tuple[int, float, float, int]:
            option = options[place := queues[template][-1]]
            if count := self._templates[template]:
                is_same = _content(option.page) in self._pages
                return count + _SAME_PAGE * is_same, 0, -option.score, place
            cost = self._likeness(template) - _promise(option, sizes[template])
            return 0, cost, -option.score, place

        heap = sorted(map(head, queues))
        while heap:
            page, template, *_ = options[heap[0][-1]]
            # Costs only rise, so the first is the best if its own is up to date.
            if (now := head(template)) > heap[0]:
                heapq.heapreplace(heap, now)
                continue
            heapq.heappop(heap)
            yield queues[template].pop(), self._templates[template]
            self.add(page, template)
            if queues[template]:
                heapq.heappush(heap, head(template))

    def _queues(self, options: Sequence[Option]) -> dict[Template, list[int]]:
        """The places of each template's options, with the best last."""
        ranks = sorted(
            (not option.leads_on, "?" in option.page.rest, -option.score, place)
            for place, option in enumerate(options)
        )
        repeats, ranked, queues = Counter(self._pages), [], defaultdict(list)
        for rank, (*_, place) in enumerate(ranks):
            ranked.append((repeats[content := _content(options[place].page)], rank, place))
            repeats[content] += 1
        for *_, place in sorted(ranked, reverse=True):
            queues[options[place].template].append(place)
        return queues

    def _likeness(self, template: Template) -> float:
        """For a new template. Twelve settings pages are twelve kinds, but not the best twelve."""
        siblings, namesakes = self._branches[template.path[:-1]], self._endings[_ending(template)]
        return 0.5 * math.log1p(siblings) + 1.5 * math.log1p(namesakes)


def _promise(option: Option, size: int) -> float:
    """How likely a new template is to be a main screen. `size` counts its pages.

    The weights were chosen on the applications in `benchmarks/apps`.
    """
    path = option.template.path
    return (
        0.7 * math.log(option.seen)
        + 0.5 * math.log(size)
        + 0.8 * option.is_in_menu
        + 1.0 * is_form_word(path[-1])
        + {ANY: 0.7, ANY_FILE: 2.2}.get(path[-1], 0)
        - sum(0.2 if segment in {ANY, ANY_FILE} else 1 for segment in path)
        - 1.0 * bool(option.template.query)
    )


def _content(page: PageUrl) -> tuple[str, Parts]:
    """The same for all sort orders, filters and page numbers."""
    return page.host, parts_of(page.rest)


def _ending(template: Template) -> str:
    """Its last word, and what follows it."""
    words = [n for n, segment in enumerate(template.path) if segment not in {ANY, ANY_FILE}]
    return "/".join(template.path[words[-1] :])
