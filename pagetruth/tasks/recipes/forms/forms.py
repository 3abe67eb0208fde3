"""Filling in a form that a page shows, or that one of its buttons opens."""

import dataclasses
import functools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from urllib.parse import urljoin

from pagetruth.records.trajectories import TaskKind
from pagetruth.screens.controls import PRESSED, TOGGLES
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import MOST_STEPS, Attempt, DropError, Dropped
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.recipes.base import Goal, Proposal
from pagetruth.tasks.recipes.forms import planning, sending, wording
from pagetruth.tasks.recipes.forms.fields import (
    SEARCH,
    Form,
    controls_of,
    leads_to_itself,
    reach,
    reach_field,
    read_forms,
)
from pagetruth.tasks.recipes.forms.filling import Filler, steps_for
from pagetruth.tasks.recipes.forms.values import Values
from pagetruth.tasks.view import View

_OPENS_FORM = re.compile(
    r"(?i)\W*(new|add|create|edit|compose|write|reply|contact|get in touch|request|neue?[rs]?"
    r"|kontakt|bearbeiten|nouve(au|lle)|créer|modifier|nuev[oa]|crear|editar)\b"
)
_ABOUT_PERSON = re.compile(r"(?i)author|customer|contact|person|member|user|profile|mail|phone")
_MOST_VARIANTS, _MOST_OPENERS, _DRAWS = 3, 3, 8
_OPENER_SCREENS = 2
"""Further down, scrolling would leave too few steps for the form."""


@dataclasses.dataclass
class _Earlier:
    """What the tries on one page have found out."""

    failed: set[str] = dataclasses.field(default_factory=set)
    """The selectors of fields that spoiled one, which are now left out."""
    filled: list[set[str]] = dataclasses.field(default_factory=list)
    """Those that each task has filled in."""
    spent: set[str] = dataclasses.field(default_factory=set)
    """The openers that have no other task to give."""

    def has_like(self, plan: planning.Plan) -> bool:
        """Other values in much the same fields make no other task."""
        own = {field.selector for field in plan.fields}
        return any(len(own & other) > len(own | other) / 2 for other in self.filled)


def fill_forms(page: View, environment: Environment, rng: random.Random) -> Iterator[Proposal]:
    """Several for a form with several fields, each with other fields and values."""
    each, earlier = [], _Earlier()
    for controls in _forms_on(page):
        if any(control.look is Look.TEXT_INPUT for control in controls):
            count = min(_MOST_VARIANTS, len(controls))
            each.append([_proposal(TaskKind.FORM, controls, n, earlier, rng) for n in range(count)])
    for opener in _openers_on(page)[:_MOST_OPENERS]:
        runs = (
            functools.partial(_open, opener, earlier, random.Random(rng.random())) for _ in range(2)
        )
        link = opener.element.attributes.get("href", "")
        subject = f"{link if '/' in link else page.record.title} {opener.label}"
        each.append([Proposal(TaskKind.FORM, f"{subject} {n}", r) for n, r in enumerate(runs)])
    return filter(None, chain.from_iterable(zip_longest(*each)))


def set_choices(page: View, environment: Environment, rng: random.Random) -> Iterator[Proposal]:
    earlier = _Earlier()
    for controls in _forms_on(page):
        choices = [c for c in controls if c.look is not Look.TEXT_INPUT or _offers_choice(c)]
        # One click is too short for a trajectory.
        is_long = any(c.look not in TOGGLES and c.element.tag != "select" for c in choices)
        for number in range(min(2, len(choices)) if is_long or len(choices) > 1 else 0):
            yield _proposal(TaskKind.CHOOSE, controls, number, earlier, rng)


def _offers_choice(control: Control) -> bool:
    is_date = control.element.attributes.get("type") == "date" or "date" in control.label.lower()
    return control.element.role == "combobox" or is_date


def _forms_on(page: View) -> list[list[Control]]:
    """The fields of each, the largest first. Those in no form count as one."""
    forms, rendered = defaultdict(list), page.screen.rendered
    for control in controls_of(page):
        element, given = control.element, control.element.attributes
        form = next((e.id for e in rendered.ancestors(element) if e.tag == "form"), None)
        is_field = control.look in {Look.TEXT_INPUT, Look.SLIDER, *TOGGLES} or (
            control.look is Look.SELECT
            and element.role == "combobox"
            and (form is not None or control.source == "caption")
        )
        is_search = given.get("type") == "search" or SEARCH.search(control.label)
        is_field = is_field and not (
            element.state and element.state.readonly and element.state.value
        )
        is_named = control.label or control.look is Look.SLIDER or "contenteditable" in given
        if is_field and is_named and not is_search:
            forms[form].append(control)
    harmless = (controls for controls in forms.values() if not _needs_password(controls))
    return sorted(harmless, key=len, reverse=True)


def _needs_password(controls: list[Control]) -> bool:
    given = [control.element.attributes for control in controls]
    required = [own for own in given if "required" in own or own.get("aria-required") == "true"]
    return any(own.get("type") == "password" for own in required or given)


def _openers_on(page: View) -> list[Control]:
    uses, rendered = Counter(plain(c.label) for c in page.controls), page.screen.rendered
    return [
        control
        for control in page.controls
        if control.look in PRESSED
        and control.source == "words"
        and _OPENS_FORM.match(control.label)
        and len(control.label.split()) <= 4
        and control.box[1] / page.scale < _OPENER_SCREENS * page.record.viewport.height
        and uses[plain(control.label)] == 1
        and not sending.is_destructive(control.label)
        and not leads_to_itself(page, control)
        and not any(e.tag == "form" for e in rendered.ancestors(control.element))
    ]


def _proposal(
    kind: TaskKind, controls: list[Control], number: int, earlier: _Earlier, rng: random.Random
) -> Proposal:
    names = {plain(n) for c in controls for n in (c.label, c.element.attributes.get("name", ""))}
    own = random.Random(rng.random())

    def likeness(form: Form) -> int:
        return sum(bool({plain(f.words), plain(f.name)} & names - {""}) for f in form.fields)

    async def run(attempt: Attempt) -> Goal:
        forms = [form for form in await read_forms(attempt) if likeness(form)]
        if kind is TaskKind.CHOOSE:
            own.shuffle(forms)
        else:
            forms.sort(key=likeness, reverse=True)
        return await _complete(attempt, forms, kind, "", earlier, own)

    return Proposal(kind, f"{' '.join(c.label for c in controls)} {number}", run)


async def _open(opener: Control, earlier: _Earlier, rng: random.Random, attempt: Attempt) -> Goal:
    if opener.label in earlier.spent:
        raise DropError(Dropped.REPEAT)
    start = attempt.view.record.final_url
    link = opener.element.attributes.get("href", "#")
    leads_away = not link.startswith(("#", "javascript:"))
    if leads_away and not await attempt.environment.may_visit(urljoin(start, link)):
        raise DropError(Dropped.NO_TARGET, f"{link} may not be visited")
    known = {(f.selector, f.words) for form in await read_forms(attempt) for f in form.fields}
    await attempt.click(await attempt.reach(opener))

    def novelty(form: Form) -> int:
        return sum((f.selector, f.words) not in known and not f.is_search for f in form.fields)

    forms = sorted(filter(novelty, await read_forms(attempt)), key=novelty, reverse=True)
    if sum(map(novelty, forms)) < 2:
        earlier.spent.add(opener.label)
    return await _complete(attempt, forms, TaskKind.FORM, opener.label, earlier, rng)


def _plan(
    attempt: Attempt,
    forms: list[Form],
    kind: TaskKind,
    opener: str,
    earlier: _Earlier,
    rng: random.Random,
) -> planning.Plan:
    """For the first of the forms that has something new to fill in."""
    dropped = DropError(Dropped.NO_TARGET, "no form has a field to fill in")
    for form in forms:
        fields = [
            f
            for f in form.fields
            if f.is_required or f.is_secret or f.selector not in earlier.failed
        ]
        for _ in range(_DRAWS):
            if plan := planning.plan_for(attempt, Form(fields, form.buttons), kind, opener, rng):
                if not earlier.has_like(plan):
                    return plan
                dropped = DropError(Dropped.REPEAT)
    raise dropped


async def _complete(
    attempt: Attempt,
    forms: list[Form],
    kind: TaskKind,
    opener: str,
    earlier: _Earlier,
    rng: random.Random,
) -> Goal:
    plan = _plan(attempt, forms, kind, opener, earlier, rng)
    record = attempt.view.record
    about = " ".join([record.title, opener, *(field.words for field in plan.form.fields)])
    filler = Filler(attempt, Values(record.language, rng, bool(_ABOUT_PERSON.search(about))), rng)
    entries: dict[str, wording.Entry] = {}
    for number, field in enumerate(plan.fields):
        is_needed = field in plan.needed
        later = [f for f in plan.fields[number:] if f in plan.needed or f is field]
        left = MOST_STEPS - len(attempt.steps) - 2 * bool(plan.button)
        if not is_needed and entries and sum(map(steps_for, later)) >= left:
            continue
        taken = len(attempt.steps)
        try:
            entries[field.selector] = await filler.fill(*await reach_field(attempt, field))
        except DropError:
            earlier.failed.add(field.selector)
            if is_needed or len(attempt.steps) > taken:
                raise
    if not entries:
        raise DropError(Dropped.NO_TARGET, "no field could be filled in")
    try:
        goal = await _finish(attempt, plan, list(entries.values()), kind, opener, rng)
    except DropError:
        earlier.failed |= entries.keys() - {field.selector for field in plan.needed}
        raise
    earlier.filled.append(set(entries))
    return goal


async def _finish(
    attempt: Attempt,
    plan: planning.Plan,
    entries: list[wording.Entry],
    kind: TaskKind,
    opener: str,
    rng: random.Random,
) -> Goal:
    buttons = [button.caption for button in sending.send_buttons(plan.form)]
    if not plan.button:
        words = wording.unsent_goal(entries, opener, bool(buttons), rng)
        return Goal(words, kind, [condition for entry in entries for condition in entry.check])
    check = await sending.send(attempt, await reach(attempt, plan.button), entries)
    return Goal(wording.sent_goal(entries, opener, buttons, plan.thing, rng), kind, check)
