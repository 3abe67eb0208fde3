"""Which fields of a form to fill in, and whether to send it."""

import random
import re
from collections import Counter
from typing import NamedTuple

from pagetruth.records.labels import Category
from pagetruth.records.record import Element
from pagetruth.records.trajectories import TaskKind
from pagetruth.screens.screen import plain
from pagetruth.tasks.attempt import MOST_STEPS, Attempt
from pagetruth.tasks.recipes.forms import choosing, sending
from pagetruth.tasks.recipes.forms.fields import Button, Field, Form
from pagetruth.tasks.recipes.forms.filling import steps_for
from pagetruth.tasks.recipes.forms.values import TITLE, meaning_of
from pagetruth.tasks.recipes.forms.wording import thing_created
from pagetruth.tasks.view import View

_CREDENTIAL = re.compile(r"(?i)user ?name|log ?in|e-?mail|phone|mobile|account name")
_OWN_ACCOUNT = re.compile(r"(?i)account|profile|settings|preferences|security|\bme\b|\busers?\b")
_IDENTITY = re.compile(r"(?i)name|slug|url|path|branch|key|host|port|domain")
_UNIQUE = re.compile(r"(?i)slug|(repo|org|team|user|branch|file|tag)\w* ?name|name your file")
_CREATES = re.compile(r"(?i)\b(new|create|add|comment|reply|post|send|submit|subscribe)\b")
_TYPED = {"text", "editor"}
_OTHERS = (0, 1, 1, 2, 2, 3, 4)
"""How many fields are filled in besides those that must be."""


class Plan(NamedTuple):
    form: Form
    fields: list[Field]
    """In the order of the page."""
    needed: list[Field]
    """Those of them that the task cannot do without."""
    button: Button | None = None
    thing: str = ""
    """What sending it creates, if the page says so."""


def plan_for(
    attempt: Attempt, form: Form, kind: TaskKind, opener: str, rng: random.Random
) -> Plan | None:
    """None for a form that is about credentials, or has nothing to fill in."""
    record = attempt.view.record
    signs_in = any(
        sending.is_about_signing(button.caption) for button in form.buttons if button.submits
    )
    if signs_in or _asks_for_secret(form):
        return None
    is_own = bool(_OWN_ACCOUNT.search(f"{record.final_url} {record.title}"))
    fields = [f for f in _fillable(form) if not (is_own and _is_credential(f))]
    fields = _without_obscure(fields)
    steps = MOST_STEPS - len(attempt.steps)
    if kind is TaskKind.CHOOSE:
        choices = [f for f in fields if f.kind not in _TYPED or choosing.is_for_date(f)]
        chosen = _with_others([], choices, rng.randint(2, 3), steps, attempt, rng)
        return Plan(form, chosen, []) if chosen else None
    may_send = attempt.environment.is_disposable
    # One that is empty and has no words is a decoy for the browser's autofill.
    may_send &= not (is_own and any(_is_credential(f) for f in form.fields if f.words or f.value))
    if may_send and (sent := _sent(attempt, form, fields, opener, rng)):
        return sent
    typed = [field for field in fields if field.kind in _TYPED]
    first = [field for field in typed if field.is_required and not field.value][:3]
    first = first or rng.sample(typed[:4], min(1, len(typed)))
    chosen = _with_others(first, fields, rng.choice(_OTHERS), steps, attempt, rng)
    return Plan(form, chosen, []) if chosen else None


def _sent(
    attempt: Attempt, form: Form, fields: list[Field], opener: str, rng: random.Random
) -> Plan | None:
    record, buttons = attempt.view.record, sending.send_buttons(form)
    if not buttons:
        return None
    button, heading = buttons[0], re.split(r" [-–|·:] ", record.title)[0]
    is_new = _CREATES.search(f"{button.caption} {opener} {heading} {record.final_url}")
    if not attempt.environment.can_reset:
        if sending.is_destructive(f"{button.caption} {heading}"):
            return None
        fields = [field for field in fields if not sending.is_destructive(field.words)]
        # A change stays for the replay and for later pages, so it must bear being made twice.
        if not is_new:
            fields = [f for f in fields if f.kind in _TYPED and f.value]
            fields = [f for f in fields if not _IDENTITY.search(f"{f.words} {f.hints}")]
    needed = _required(form, rng)
    typed = [field for field in fields if field.kind in _TYPED]
    # Many forms do not mark that their first field is required.
    if typed and not any(field.kind in _TYPED for field in needed):
        needed.append(typed[0] if is_new else rng.choice(typed))
    titles = [f for f in typed if is_new and TITLE.search(f.words) and not f.value]
    needed += [field for field in titles[:1] if field not in needed]
    if any(field.is_locked and field.kind in _TYPED for field in form.fields):
        # Another choice would unlock fields, which the server then requires.
        fields = [field for field in fields if field.kind != "radio" or field in needed]
    if not attempt.environment.can_reset and any(_UNIQUE.search(f.words) for f in needed):
        return None  # the name would be taken by the time of the replay
    steps = MOST_STEPS - len(attempt.steps) - 1
    if any(field not in fields for field in needed) or _cost(needed, attempt, button) > steps:
        return None
    chosen = _with_others(needed, fields, rng.choice(_OTHERS), steps, attempt, rng, button)
    thing = ""
    if is_new and len(buttons) == 1:
        written = attempt.view.screen.lasting
        headings = [e.text for e in written if _is_in_heading(attempt.view, e)]
        is_plain = re.fullmatch(r"(?i)save|create|add|submit", button.caption)
        thing = thing_created(button.caption, *([opener, heading, *headings] if is_plain else []))
    return Plan(form, chosen, needed, button, thing) if chosen else None


def _is_in_heading(view: View, element: Element) -> bool:
    lineage = element, *view.ancestors(element)
    return any(e.category is Category.HEADING for e in lineage)


def _asks_for_secret(form: Form) -> bool:
    """One that can stay empty does not count, such as a webhook's or a decoy for autofill.

    That is known only of a form that marks other fields as required.
    """
    secrets = [field for field in form.fields if field.is_secret]
    required = [field for field in form.fields if field.is_required]
    is_optional = required and not any(f.is_secret or _is_credential(f) for f in required)
    return bool(secrets) and (not is_optional or any(field.value for field in secrets))


def _without_obscure(fields: list[Field]) -> list[Field]:
    """No plausible text can be made up for a field such as "Authorization header"."""
    typed = [field for field in fields if field.kind in _TYPED]
    obscure = [
        field
        for field in typed[1:]
        if not (field.is_required or meaning_of(field) or choosing.is_for_date(field))
    ]
    return [field for field in fields if field not in obscure]


def _fillable(form: Form) -> list[Field]:
    """Those that their words tell from the others."""
    uses = Counter(map(_name_of, form.fields))
    # Beside a search box, a dropdown without a caption is a menu that sorts or filters.
    has_menus = any(field.is_search for field in form.fields)
    return [
        field
        for field in form.fields
        if (field.words or field.kind == "editor")
        and uses[_name_of(field)] == 1
        and field.kind != "other"
        and not (field.is_locked or field.is_secret)
        and not (has_menus and field.kind == "dropdown" and not field.caption)
        and not (field.is_search and not field.caption)
        and not (field.is_readonly and not choosing.is_for_date(field))
        and not (field.kind == "radio" and field.is_checked)
        and not (field.kind == "select" and not choosing.real_options(field.options))
    ]


def _name_of(field: Field) -> tuple[str, str]:
    return plain(field.group), plain(field.words) or field.kind


def _is_credential(field: Field) -> bool:
    return field.type == "email" or bool(_CREDENTIAL.search(f"{field.words} {field.hints}"))


def _required(form: Form, rng: random.Random) -> list[Field]:
    """Those that are required and empty, with one radio button of a group."""
    needed: dict[str, Field] = {}
    for field in rng.sample(form.fields, len(form.fields)):
        # A file input looks empty even where the record has its file.
        is_empty = not field.is_valid or not (field.value or field.type == "file")
        if field.is_required and is_empty and not field.is_locked:
            needed.setdefault(_choice_of(field), field)
    return list(needed.values())


def _choice_of(field: Field) -> str:
    """The same for the radio buttons of a group."""
    return f"radio {field.name or field.group}" if field.kind == "radio" else field.selector


def _with_others(
    first: list[Field],
    fields: list[Field],
    count: int,
    steps: int,
    attempt: Attempt,
    rng: random.Random,
    button: Button | None = None,
) -> list[Field]:
    chosen = list(first)
    for field in sorted(fields, key=lambda f: rng.random() / (2 if f.kind in _TYPED else 1)):
        is_new = _choice_of(field) not in map(_choice_of, chosen)
        is_wanted = len(chosen) < max(1, len(first) + count)
        if is_new and is_wanted and _cost([*chosen, field], attempt, button) <= steps:
            chosen.append(field)
    return [field for field in fields if field in chosen]


def _cost(fields: list[Field], attempt: Attempt, button: Button | None) -> int:
    """In steps, with a guess at the scrolling."""
    parts = [*fields, *filter(None, [button])]
    lowest = max((part.boxes[0][1] + part.boxes[0][3] for part in parts), default=0)
    return sum(map(steps_for, fields)) + int(lowest // attempt.view.record.viewport.height)
