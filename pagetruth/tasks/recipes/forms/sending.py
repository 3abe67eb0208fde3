"""Sending a form in a disposable application, and telling whether it was accepted."""

import re

from pagetruth.net.login.words import SIGN_IN
from pagetruth.net.urls.action_words import pattern_of, words_of
from pagetruth.records.trajectories import Condition
from pagetruth.screens.screen import Control
from pagetruth.screens.text import quotable
from pagetruth.tasks.attempt import Attempt, DropError, Dropped
from pagetruth.tasks.checks import holds, sent_condition, those_holding
from pagetruth.tasks.environment import Sent
from pagetruth.tasks.recipes.forms.fields import Button, Form, read_outcome
from pagetruth.tasks.recipes.forms.wording import Entry

_SENDS = re.compile(r"(?i)(save|create|submit|send|publish|update|post|comment|apply|add \w+)\b")
_VARIANT = re.compile(r"(?i)\b(only|draft|and|as|later|another|without)\b|&")
_SIDELINE = re.compile(r"(?i)\b(preview|reset|clear|close|back|test|search|upload|browse)\b")


def is_destructive(words: str) -> bool:
    return _has(words, "always")


def is_about_signing(words: str) -> bool:
    return bool(SIGN_IN.search(words)) or _has(words, "signOut")


def _has(words: str, group: str) -> bool:
    return bool(pattern_of(group).search(" ".join(words_of(words))))


def send_buttons(form: Form) -> list[Button]:
    """The main one first: "Publish" comes before "Save draft" and "Save and continue"."""
    buttons = [
        button
        for button in form.buttons
        if (button.submits or _SENDS.match(button.caption))
        and quotable(button.caption)
        and not _SIDELINE.search(button.caption)
        and not _has(button.caption, "goingBack")
    ]
    declared = [button for button in buttons if button.submits]
    return sorted(declared or buttons, key=_rank)


def _rank(button: Button) -> tuple[bool, bool, bool]:
    words = button.caption
    return is_destructive(words), not _SENDS.match(words), bool(_VARIANT.search(words))


async def send(attempt: Attempt, button: Control, entries: list[Entry]) -> list[Condition]:
    """The check, which has both that the form was accepted and what was in it."""
    filled = [condition for entry in entries for condition in entry.check]
    if not await holds(filled, attempt.session, attempt.traffic):
        raise DropError(Dropped.NO_EFFECT, "a field has lost its value")
    before, earlier = await read_outcome(attempt), len(attempt.traffic.sent)
    await attempt.click(button)
    after, sent = await read_outcome(attempt), attempt.traffic.sent[earlier:]
    if errors := set(after.errors) - set(before.errors):
        raise DropError(Dropped.NO_EFFECT, f"the form was refused: {errors}")
    if any(request.status >= 400 for request in sent):
        raise DropError(Dropped.NO_EFFECT, "the server refused the form")
    kept = await those_holding(filled, attempt.session)
    typed = [entry.value for entry in entries if entry.how == "typed"]
    shown = [Condition("text", t) for t in typed if t in after.text and t not in before.text]
    moved = [Condition("url", after.url)] if _is_lasting_move(before.url, after.url, sent) else []
    news = (n for n in after.notices if n not in before.text and not re.search(r"\d", n))
    # A notice soon fades, so it is in the check only where nothing else would do.
    is_evident = shown or (moved and (kept or sent))
    notice = [] if is_evident else [Condition("text", words) for words in news][:1]
    if not (is_evident or notice):
        raise DropError(Dropped.NO_EFFECT, "nothing shows that the form was accepted")
    if after.url != before.url:  # what was made has a page, which may name the choices too
        chosen = (entry.value for entry in entries if entry.how == "chosen")
        shown += [Condition("text", value) for value in chosen if value in after.text]
    return [*map(sent_condition, sent[:1]), *moved, *notice, *shown, *kept]


def _is_lasting_move(start: str, end: str, sent: list[Sent]) -> bool:
    """A new number may be the id that a server gave, and be another in a replay."""
    has_new_number = set(re.findall(r"\d+", end)) - set(re.findall(r"\d+", start))
    return end != start and not (sent and has_new_number)
