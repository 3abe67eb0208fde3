"""Which elements appeared, went or changed between two screens."""

from collections import defaultdict
from typing import NamedTuple

from pagetruth.browser.states.screens import Screen
from pagetruth.records.record import Element


class Changes(NamedTuple):
    appeared: list[int]
    went: list[int]
    changed: list[int]


def changes_between(before: Screen, after: Screen) -> Changes:
    """An element that merely moved has not changed."""
    then, now = (
        {screen.nodes[e.id]: e for e in screen.capture.record.elements if e.visible_box}
        for screen in (before, after)
    )
    gone = defaultdict[object, list[Element]](list)
    for node in then.keys() - now.keys():
        gone[_likeness(then[node])].append(then[node])
    appeared, changed = [], []
    for node, element in now.items():
        # A framework may have drawn the same thing anew.
        twins = gone[_likeness(element)] if node not in then else []
        earlier = twins.pop() if twins else then.get(node)
        if not earlier:
            appeared.append(element.id)
        elif _content(earlier) != _content(element):
            changed.append(element.id)
    return Changes(appeared, sorted(e.id for twins in gone.values() for e in twins), changed)


def new_elements(before: Screen, after: Screen) -> list[Element]:
    """Those that appeared or, if none did, those that changed."""
    changes = changes_between(before, after)
    return [after.capture.record.elements[n] for n in changes.appeared or changes.changed]


def _likeness(element: Element) -> object:
    return element.tag, element.text, element.visible_box, element.style


def _content(element: Element) -> object:
    return element.text, element.name, element.state, element.style, element.attributes.get("src")
