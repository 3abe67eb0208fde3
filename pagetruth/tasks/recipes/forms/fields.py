"""The forms of the page that an attempt is on, and where their fields are on its screen."""

import dataclasses
import re
from typing import Any, Literal

import msgspec

from pagetruth.records.geometry import centre, share_within
from pagetruth.records.record import Box, Element
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.text import quotable
from pagetruth.screens.visual import Look
from pagetruth.screens.visual.page import box_of
from pagetruth.tasks.attempt import Attempt, DropError, Dropped
from pagetruth.tasks.recipes.walks.addresses import link_of
from pagetruth.tasks.view import View

SEARCH = re.compile(
    r"(?i)(?<!re)search|\bfilter|\bfind\b|^(q|s|query)$|such(e|en)|recherch|busca|cerca|pesquis|zoek"
    r"|szukaj|поиск|検索|搜索|검색"
)
# A switch may show its state after its name. In "Turn Sound Off" the word is part of the name.
_STATE = {
    is_on: re.compile(rf"(^|:?\s+)({words}|{words.upper()})$")
    for is_on, words in {True: "On|Yes|Enabled", False: "Off|No|Disabled"}.items()
}
_SWITCHING = re.compile(r"(?i)\b(turn|switch|sign|log|keep|always)\b")


class Part(msgspec.Struct, kw_only=True):
    selector: str
    boxes: list[Box]
    """Its own, then those of its labels, in CSS pixels of the viewport."""
    caption: str
    face: str | None = None
    """The selector of the label that is drawn in its place."""


class Button(Part):
    submits: bool


class Field(Part):
    """As walker/tasks/fields.js describes it."""

    kind: Literal[
        "text", "editor", "moment", "select", "dropdown", "autocomplete",
        "toggle", "radio", "slider", "other",
    ]  # fmt: skip
    type: str
    group: str
    hints: str
    """The words in its name and id, which nobody sees."""
    help: str
    name: str
    placeholder: str
    autocomplete: str
    pattern: str
    step: str
    min: str
    max: str
    value: str
    is_checked: bool
    is_native: bool
    is_required: bool
    is_valid: bool
    is_locked: bool
    is_readonly: bool
    is_secret: bool
    has_focus: bool
    inset: float
    """Its padding on the left."""
    options: list[str]
    """Those of a native select that are not chosen yet."""
    thumb: Box | None = None

    @property
    def words(self) -> str:
        """What a goal can call it."""
        own = self.value if self.kind == "dropdown" else self.placeholder * (not self.value)
        if self.kind == "toggle" and self.caption and not _SWITCHING.search(self.caption):
            return quotable(_STATE[self.is_checked].sub("", self.caption))
        return quotable(self.caption or ("" if re.match(r"(?i)no(ne)?\b", own) else own))

    @property
    def is_search(self) -> bool:
        names = (self.caption, self.placeholder, self.name, self.hints)
        is_named = any(map(SEARCH.search, names))
        return self.kind in {"text", "autocomplete"} and (self.type == "search" or is_named)


class Form(msgspec.Struct):
    fields: list[Field]
    buttons: list[Button]


class Outcome(msgspec.Struct):
    url: str
    text: str
    errors: list[str]
    notices: list[str]


async def ask(attempt: Attempt, name: str, *arguments: object) -> Any:
    return await attempt.session.run("tasks/forms.js", name, *arguments)


async def read_forms(attempt: Attempt) -> list[Form]:
    return msgspec.convert(await ask(attempt, "readForms"), list[Form])


async def read_outcome(attempt: Attempt) -> Outcome:
    return msgspec.convert(await ask(attempt, "readOutcome"), Outcome)


async def read_again(attempt: Attempt, field: Field) -> Field:
    if not (described := await ask(attempt, "readField", field.selector)):
        raise DropError(Dropped.NO_TARGET, f"{field.words} has gone")
    return msgspec.convert(described, Field)


async def reach(attempt: Attempt, part: Part) -> Control:
    """The control on the screen may be a label or a wrapper, which `Attempt.reach` cannot know."""

    async def shown() -> Control | None:
        boxes = await ask(attempt, "boxesOf", part.selector)
        return control_of(attempt.view, msgspec.structs.replace(part, boxes=boxes))

    try:
        return await shown() or await attempt.reach(part.face or part.selector)
    except DropError:
        if control := await shown():
            return control
        raise


async def reach_field(attempt: Attempt, field: Field) -> tuple[Field, Control]:
    control = await reach(attempt, field)
    return await read_again(attempt, field), control


def control_of(view: View, part: Part) -> Control | None:
    """The control of the screen that covers most nearly the same area."""

    def likeness(element: Element) -> float:
        x, y, width, height = (side / view.scale for side in element.box or (0, 0, 0, 0))
        own = x, y, width, height
        shares = (min(share_within(own, box), share_within(box, own)) for box in part.boxes)
        return max(shares, default=0)

    best = max(controls_of(view), key=lambda control: likeness(control.element), default=None)
    if best and likeness(best.element) > 0.5:
        return best
    if isinstance(part, Field) and part.kind == "editor":  # it may have no role, or be very tall
        editor = max(view.screen.rendered.shown, key=likeness)
        if likeness(editor) > 0.9 and editor.visible_fraction > 0.4:
            return Control(Look.TEXT_INPUT, editor, box_of(editor), click=centre(box_of(editor)))
    return None


def controls_of(view: View) -> list[Control]:
    """Also the sliders that are no plain bar, which the keyboard can move all the same."""
    return view.controls + [
        dataclasses.replace(control, click=control.element.click)
        for control in view.screen.controls
        if control.look is Look.SLIDER
        and not control.click
        and control.element.click
        and view.screen.is_whole(control.box)
    ]


def leads_to_itself(page: View, control: Control) -> bool:
    """As the last part of a breadcrumb trail does."""
    link, here = control.element.attributes.get("href", ""), page.record.final_url
    return "/" in link and link_of(control.element, here) == here


def shows(view: View, words: str) -> bool:
    return plain(words) in plain("".join(element.text for element in view.screen.written))
