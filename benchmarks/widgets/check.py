"""Whether `--classes visual` gives each generated widget the class that it is meant to have."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pagetruth
from benchmarks.widgets.pages import RARE
from pagetruth.screens.visual import RenderedPage, components_of


class Verdict(NamedTuple):
    kind: str
    meant: list[str]
    found: list[str]


def verdicts(shot: pagetruth.Shot) -> Iterator[Verdict]:
    """One for each widget that is not behind a dialog, and one for the rest of the page."""
    page = RenderedPage(shot.record, shot.image.convert("RGB"))
    found: dict[int | None, list[str]] = defaultdict(list)
    for component in components_of(page):
        if component.look in RARE:
            lineage = [component.element, *page.ancestors(component.element)]
            owner = next((e.id for e in lineage if "data-look" in e.attributes), None)
            found[owner].append(component.look.value)
    yield Verdict("page", [], found[None])

    widgets = [e for e in shot.record.elements if "data-look" in e.attributes]
    dialogs = [widget for widget in widgets if widget.attributes["data-look"] == "dialog"]
    for widget in widgets:
        kind = widget.attributes["data-look"]
        if all(page.contains(dialog, widget) for dialog in dialogs):
            meant = [kind] * int(widget.attributes["data-count"]) if kind in RARE else []
            yield Verdict(kind, meant, found[widget.id])
