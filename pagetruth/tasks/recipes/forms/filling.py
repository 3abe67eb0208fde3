"""Putting a value into one field, by the steps that a person would take."""

import dataclasses
import random
import re

from pagetruth.records.geometry import centre
from pagetruth.records.trajectories import Condition
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import Attempt, DropError, Dropped
from pagetruth.tasks.recipes.forms import choosing
from pagetruth.tasks.recipes.forms.fields import Field, ask, control_of, read_again, shows
from pagetruth.tasks.recipes.forms.values import Values
from pagetruth.tasks.recipes.forms.wording import Entry

# As a browser in American English shows them. A part is typed after each Tab.
_MOMENTS = {
    "date": (["%m/%d/%Y"], "%Y-%m-%d"),
    "time": (["%I:%M %p"], "%H:%M"),
    "datetime-local": (["%m/%d/%Y", "%I:%M %p"], "%Y-%m-%dT%H:%M"),
}
_FIRST_SEGMENT, _THUMB = 10, 16
"""In CSS pixels: how far into a date its month lies, and the width of a native slider's thumb."""
_MOST_PRESSES, _FEW_NOTCHES = 3, 20


class _UnfitError(DropError):
    """The field cannot be filled, and no step has been taken on it."""

    def __init__(self, field: Field) -> None:
        super().__init__(Dropped.NO_TARGET, f"nothing suits {field.words or field.selector}")


def steps_for(field: Field) -> int:
    """At most, without scrolling."""
    if field.kind in {"text", "editor"}:
        return 1 + (not field.has_focus) + bool(field.value)
    if field.kind == "moment":
        return 2 * len(_MOMENTS[field.type][0])
    return {"dropdown": 3, "autocomplete": 3, "slider": 1 + _MOST_PRESSES}.get(field.kind, 1)


async def enter_text(attempt: Attempt, field: Field, control: Control, text: str) -> None:
    if not field.has_focus:
        await attempt.click(control)
    field = await read_again(attempt, field)
    if not field.has_focus:
        raise DropError(Dropped.NO_EFFECT, f"{field.words} takes no focus")
    if field.value:
        await attempt.press("Control+a", control_of(attempt.view, field))
    await attempt.type(text, control_of(attempt.view, field))


class Filler:
    def __init__(self, attempt: Attempt, values: Values, rng: random.Random) -> None:
        self._attempt, self._values, self._rng = attempt, values, rng

    async def fill(self, field: Field, control: Control) -> Entry:
        """The field is on the screen."""
        view = self._attempt.view
        is_read = shows(view, field.words) or plain(control.label) == plain(field.words)
        if not is_read:
            raise _UnfitError(field)
        fill = {
            "moment": self._moment,
            "select": self._select,
            "dropdown": self._choose,
            "autocomplete": self._choose,
            "toggle": self._toggle,
            "radio": self._toggle,
            "slider": self._slide,
        }.get(field.kind, self._date if choosing.is_for_date(field) else self._type)
        entry = await fill(field, control)
        return entry._replace(has_caption=bool(field.caption))

    async def _type(self, field: Field, control: Control) -> Entry:
        attempt = self._attempt
        text = await ask(attempt, "firstValid", field.selector, self._values.texts_for(field))
        if not text or field.is_readonly:
            raise _UnfitError(field)
        await enter_text(attempt, field, control, text)
        now = await read_again(attempt, field)
        # A mask may add its own punctuation.
        if plain(now.value) != plain(text) or not now.is_valid:
            raise DropError(Dropped.NO_EFFECT, f"{field.words} refuses {text!r}")
        check = Condition("value" if field.is_native else "text", now.value, field.selector)
        return Entry("typed", field.words, text, [check], replaces=bool(field.value))

    async def _date(self, field: Field, control: Control) -> Entry:
        attempt = self._attempt
        is_typed = not field.is_readonly and "yyyy" in f"{field.placeholder}{field.help}".lower()
        if is_typed and self._rng.random() < 0.4:
            return await self._type(field, control)
        if await choosing.pick_day(attempt, field, control, self._rng):
            now = await read_again(attempt, field)
            if not now.value or now.value == field.value:
                raise DropError(Dropped.NO_EFFECT, f"{field.words} takes no date")
            check = Condition("value", now.value, field.selector)
            return Entry("dated", field.words, now.value, [check])
        return await self._type(await read_again(attempt, field), control)

    async def _moment(self, field: Field, control: Control) -> Entry:
        attempt, (forms, stored) = self._attempt, _MOMENTS[field.type]
        moment = self._values.moment_for(field)
        value, parts = moment.strftime(stored), [moment.strftime(form) for form in forms]
        if value == field.value or not await ask(attempt, "firstValid", field.selector, [value]):
            raise _UnfitError(field)
        if not field.has_focus:
            await self._click_at(control, field.boxes[0][0] + field.inset + _FIRST_SEGMENT)
        for number, part in enumerate(parts):
            if number:
                await attempt.press("Tab", control_of(attempt.view, field))
            await attempt.type(part, control_of(attempt.view, field))
        check = Condition("value", value, field.selector)
        return Entry("dated", field.words, " ".join(parts), [check])

    async def _select(self, field: Field, control: Control) -> Entry:
        if not (options := choosing.real_options(field.options)):
            raise _UnfitError(field)
        await self._attempt.select(control, option := self._rng.choice(options))
        value = (await read_again(self._attempt, field)).value
        return Entry("chosen", field.words, option, [Condition("value", value, field.selector)])

    async def _choose(self, field: Field, control: Control) -> Entry:
        if entry := await choosing.choose(self._attempt, field, control, self._rng):
            return entry
        # Few lists take words of one's own, so only a field that is required is tried.
        if field.kind == "dropdown" or not (field.is_required or choosing.is_for_date(field)):
            raise DropError(Dropped.NO_TARGET, f"{field.words} offers nothing")
        if choosing.is_for_date(field):
            return await self._date(await read_again(self._attempt, field), control)
        return await self._type(await read_again(self._attempt, field), control)

    async def _toggle(self, field: Field, control: Control) -> Entry:
        await self._attempt.click(control)
        is_on = not field.is_checked
        check = Condition("checked", is_on, field.selector)
        if not field.is_native:
            check = Condition("attribute", str(is_on).lower(), field.selector, "aria-checked")
        if field.kind == "radio":
            group = field.group if shows(self._attempt.view, field.group) else ""
            return Entry("picked", group, field.words, [check])
        is_switch = control.look is Look.SWITCH
        return Entry("on" if is_on else "off", field.words, "", [check], is_switch=is_switch)

    async def _slide(self, field: Field, control: Control) -> Entry:
        """By the keyboard, since nobody can hit a value by its pixel."""
        attempt = self._attempt
        try:
            low, high, old = float(field.min or 0), float(field.max or 100), float(field.value)
            share = (old - low) / (high - low)
        except (ValueError, ZeroDivisionError):
            raise _UnfitError(field) from None
        x, _, width, height = field.boxes[0]
        if not field.has_focus:
            is_track = width > max(4 * _THUMB, height)
            at = x + _THUMB / 2 + share * (width - _THUMB) if is_track else x + width / 2
            await self._click_at(control, *(centre(field.thumb) if field.thumb else [at]))
        held = await read_again(attempt, field)
        if abs(float(held.value) - old) > (high - low) / 20:
            raise DropError(Dropped.NO_TARGET, f"the click missed the thumb of {field.words}")
        to_top = share == 0 or (share < 1 and self._rng.random() < 0.5)
        keys = ["End" if to_top else "Home"]
        if self._shows_value(held) and 0.1 < share < 0.9:
            # A page key moves it by about a tenth.
            step = float(field.step) if re.fullmatch(r"\d*\.?\d+", field.step) else 1
            is_short = high - low <= _FEW_NOTCHES * step
            down, up = ("ArrowLeft", "ArrowRight") if is_short else ("PageDown", "PageUp")
            keys = [up if to_top else down] * self._rng.randint(2, _MOST_PRESSES)
        now = held
        for key in keys:
            await attempt.press(key, control_of(attempt.view, field))
            before, now = now, await read_again(attempt, field)
            if now.value == before.value:
                raise DropError(Dropped.NO_EFFECT, f"{key} does not move {field.words}")
            if float(now.value) in {low, high}:
                break
        end = {low: "its minimum", high: "its maximum"}.get(float(now.value))
        if now.value == field.value or not (end or self._shows_value(now)):
            raise DropError(Dropped.NO_EFFECT, f"{field.words} stays")
        check = Condition("value", now.value, field.selector)
        if not field.is_native:
            check = Condition("attribute", now.value, field.selector, "aria-valuenow")
        return Entry("set", field.words, end or now.value, [check])

    def _shows_value(self, slider: Field) -> bool:
        view, (_, y, _, height) = self._attempt.view, slider.boxes[0]
        number = re.compile(rf"(?<![\d.]){re.escape(slider.value)}(?!\d)")
        return any(
            number.search(element.text) and -60 < element.lines[0][1] / view.scale - y < height + 40
            for element in view.screen.written
        )

    async def _click_at(self, control: Control, x: float, y: float | None = None) -> None:
        assert control.click
        scale = self._attempt.view.scale
        click = x * scale, control.click[1] if y is None else y * scale
        await self._attempt.click(dataclasses.replace(control, click=click))
