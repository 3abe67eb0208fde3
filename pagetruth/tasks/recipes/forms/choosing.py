"""Choosing in what a script opens: lists of options, and calendars."""

import math
import random
import re
from collections import Counter

from pagetruth.records.geometry import centre, gaps
from pagetruth.records.record import Element
from pagetruth.records.trajectories import Condition, StepAction
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.text import quotable
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import Attempt, DropError, Dropped
from pagetruth.tasks.recipes.forms.fields import Field, ask, control_of, read_again
from pagetruth.tasks.recipes.forms.wording import Entry
from pagetruth.tasks.view import View

_NO_CHOICE = re.compile(
    r"(?i)\W*(clear|select|choose|please|pick|none|no|loading|create|new|add|manage|all|any)\b"
)
_DATE = re.compile(r"(?i)\bdate|birthday|deadline|calendar|check.?(in|out)|datum|fecha|yyyy")
_TAKEN = re.compile("disabled|selected|current|today")
_SHORTEST_MONTH = 28
_BUTTON_REACH, _CALENDAR_REACH, _NOTCH = 24, 460, 100
"""In CSS pixels."""


def real_options(labels: list[str]) -> list[str]:
    """Those that a goal can quote, without prompts such as "Select one"."""
    uses = Counter(map(plain, labels))
    return [
        label
        for label in labels
        if quotable(label) == label and uses[plain(label)] == 1 and not _NO_CHOICE.match(label)
    ]


def is_for_date(field: Field) -> bool:
    words = (field.caption, field.placeholder, field.hints)
    return field.type == "text" and any(map(_DATE.search, words))


async def choose(
    attempt: Attempt, field: Field, control: Control, rng: random.Random
) -> Entry | None:
    """None if a click shows no options. One that is out of sight is found by typing its name."""
    before = {(c.label, c.box) for c in _options_on(attempt.view)}
    await attempt.click(control)
    has_scrolled = await _uncover(attempt, field)

    def offered() -> dict[str, Control]:
        new = [c for c in _options_on(attempt.view) if (c.label, c.box) not in before]
        new = [c for c in new if c.element.role == "option"] or new
        # Those side by side are the list's tabs.
        new = [c for c in new if sum(abs(c.box[1] - other.box[1]) < 4 for other in new) == 1]
        labels = real_options([c.label for c in new])
        free = (c for c in new if not (c.element.state and c.element.state.selected))
        return {c.label: c for c in free if c.label in labels and c.label not in field.value}

    if not (options := offered()):
        if has_scrolled:
            raise DropError(Dropped.NO_TARGET, f"{field.words} offers nothing")
        return None
    unseen = real_options(await ask(attempt, "optionsToType"))
    if unseen and not field.value * (field.kind == "autocomplete") and rng.random() < 0.8:
        await attempt.type(label := rng.choice(unseen), control_of(attempt.view, field))
        if label not in (options := offered()):
            raise DropError(Dropped.NO_TARGET, f"{field.words} does not offer {label!r}")
    else:
        label = rng.choice(list(options))
    await attempt.click(options[label])
    if offered().keys() & options.keys() - {label}:  # a list for several choices stays open
        await attempt.press("Escape")
    return Entry("chosen", field.words, label, [await _chosen(attempt, field, label)])


async def _uncover(attempt: Attempt, field: Field) -> bool:
    """Scrolls if much of what the field has opened is below the screen."""
    if (overhang := await ask(attempt, "overhang")) < _NOTCH:
        return False
    box = (await read_again(attempt, field)).boxes[0]
    if box[1] < attempt.view.record.viewport.height * 0.6:
        return False
    distance = min(math.ceil(overhang / _NOTCH), box[1] // _NOTCH - 1) * _NOTCH
    x, y = map(round, centre(box))
    await attempt.act(StepAction("scroll", (x, y), delta=(0, distance)))
    return True


async def _chosen(attempt: Attempt, field: Field, label: str) -> Condition:
    now = await read_again(attempt, field)
    if now.is_native and now.value != field.value and plain(label) in plain(now.value):
        return Condition("value", now.value, field.selector)
    if selector := await ask(attempt, "showing", field.selector, label):
        return Condition("text", label, selector)
    raise DropError(Dropped.NO_EFFECT, f"{field.words} does not show {label!r}")


def _options_on(view: View) -> list[Control]:
    return [c for c in view.controls if c.look is Look.MENU and c.source == "words" and c.label]


async def pick_day(attempt: Attempt, field: Field, control: Control, rng: random.Random) -> bool:
    """False if neither the field nor a button beside it opens a calendar."""
    opener = _calendar_button(attempt.view, control)
    if opener or not field.has_focus:
        await attempt.click(opener or control)
    has_scrolled = await _uncover(attempt, field)
    days = _days_on(attempt.view, await read_again(attempt, field))
    if (opener or has_scrolled) and not days:
        raise DropError(Dropped.NO_TARGET, f"{field.words} shows no calendar")
    if days:
        day = rng.choice(days)
        box = day.lines[0]
        await attempt.click(Control(Look.BUTTON, day, box, day.text, click=centre(box)))
    return bool(days)


def _calendar_button(view: View, field: Control) -> Control | None:
    for control in view.controls:
        is_beside = max(gaps(control.box, field.box)) < _BUTTON_REACH * view.scale
        is_button = control.look is Look.ICON and _DATE.search(control.element.name or "")
        if is_beside and is_button:
            return control
    return None


def _days_on(view: View, field: Field) -> list[Element]:
    """The days of a calendar near the field that can be chosen, and that it shows only once."""
    rendered = view.screen.rendered
    x, y, width, height = (side * view.scale for side in field.boxes[0])
    numbers = [
        element
        for element in view.screen.written
        if re.fullmatch(r"\d\d?", element.text)
        and max(gaps(element.lines[0], (x, y, width, height))) < _CALENDAR_REACH * view.scale
    ]
    uses = Counter(int(element.text) for element in numbers)
    if not uses.keys() >= set(range(1, _SHORTEST_MONTH + 1)):
        return []

    def is_free(day: Element) -> bool:
        for cell in (day, rendered.parent(day) or day):
            flags = (name for name, value in cell.attributes.items() if value != "false")
            if _TAKEN.search(" ".join([cell.attributes.get("class", ""), *flags])):
                return False
        return True

    return [day for day in numbers if uses[int(day.text)] == 1 and is_free(day)]
