"""Checking that a screen's recorded actions really lead to it from the screen before."""

from collections import defaultdict

from pagetruth.browser.states.screens import Screen
from pagetruth.browser.states.targets import Node
from pagetruth.records.states import StateKind

_ROUNDING, _DRIFT = 2, 40
"""In CSS pixels. A header that shrinks or begins to stick moves the page's elements a little."""
_FEWEST_ELEMENTS = 3


def why_not_reached(screen: Screen) -> str | None:
    before, steps = screen.before, screen.steps
    if steps is None:
        return "the page was changed by other means than input"
    if before is None:
        return None
    if not steps:
        return "no action leads to it"
    down = defaultdict[Node | None, float](float)
    for step in steps:
        down[step.node] += 0 if step.turns_slide else step.down / screen.scale
    if abs((moved := screen.scroll - before.scroll) - down[None]) > _ROUNDING:
        return f"the page moved by {moved:g}, not by {down[None]:g}"
    offsets = {scroller.node: scroller.top for scroller in before.targets.scrollers}
    for scroller in screen.targets.scrollers:
        is_off = abs(scroller.top - offsets.get(scroller.node, 0) - down[scroller.node]) > _DRIFT
        # A tab may bring new content, which starts at its top.
        if is_off and scroller.node in offsets and (scroller.top or not screen.widget):
            return "a box was scrolled by no action"
    if screen.kind is not StateKind.SCROLL and _has_slid(before, screen):
        return "a script moved the page"
    return None


def was_carried_off(overshoot: float, growth: float) -> bool:
    """Whether scroll anchoring, and not the scroll, took the page that far. In CSS pixels.

    When content above the screen grows, Chromium adds the growth to the scroll position.
    """
    return _DRIFT < overshoot <= growth + _DRIFT


def _has_slid(before: Screen, after: Screen) -> bool:
    """Whether the whole content moved, and not only what an opened menu pushed down."""
    then, now = _tops(before), _tops(after)
    rises = {node: (then[node] - now[node]) / after.scale for node in then.keys() & now.keys()}
    if len(rises) < _FEWEST_ELEMENTS or any(abs(rise) <= _DRIFT for rise in rises.values()):
        return False
    return any(step.node in rises for step in after.steps or ()) or min(rises.values()) > 0


def _tops(screen: Screen) -> dict[Node, float]:
    """The top edges of text and controls, except those in fixed or sticky bars."""
    record, in_bars = screen.capture.record, set[int | None]()
    for element in record.elements:
        is_pinned = element.style.position in {"fixed", "sticky"}
        is_bar = is_pinned and element.box and element.box[3] < record.screenshot.height * 0.9
        if is_bar or element.parent in in_bars:
            in_bars.add(element.id)
    return {
        screen.nodes[element.id]: element.box[1]
        for element in record.elements
        if element.box and element.id not in in_bars and (element.text or element.click)
    }
