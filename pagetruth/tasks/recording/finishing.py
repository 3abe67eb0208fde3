"""From a finished take to a page with one trajectory, with no typed secret left in it."""

import io
from urllib.parse import urlsplit

import msgspec

from pagetruth.browser.capture.redaction import Redactor
from pagetruth.net.failures import without_credentials
from pagetruth.records.record import Element, Record, StateRecord
from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.store.captures import Capture, decode_image
from pagetruth.tasks.attempt import Taken
from pagetruth.tasks.recipes.base import Goal
from pagetruth.tasks.recording.take import Facts, RecordedStep, Take
from pagetruth.tasks.storing import Finished, with_trajectories
from pagetruth.tasks.view import View

_SHORTEST_SECRET = 3
"""A shorter one, such as a box of a code, is hidden only in its field and its step."""
_MOST_STATES, _TEXT_LENGTHS = 12, range(3, 120)


def redactor_of(take: Take) -> Redactor:
    return Redactor((), (secret for secret in take.secrets if len(secret) >= _SHORTEST_SECRET))


def recorded_page(take: Take, goal: str) -> Capture:
    """Secrets go last, from every screen: one may be shown before it is typed, or long after."""
    assert take.start and take.end
    redactor, (last, facts) = redactor_of(take), take.end
    url = _clean_url(take.url, redactor)
    steps = []
    for step in take.steps:
        view, text = _view(step.screen, url, redactor), step.action.text
        action = msgspec.structs.replace(step.action, text=text and redactor.text(text))
        steps.append(Taken(view, action, _target_of(step, view)))
    end = _view(last, url, redactor)
    check = [
        condition
        for condition in _check(take, take.start, facts, end.record)
        if all(redactor.text(part) == part for part in map(str, msgspec.structs.astuple(condition)))
    ]
    first = steps[0].view.capture
    record = Record(**{name: getattr(first.record, name) for name in Record.__struct_fields__})
    # After a sign-in the screens are private, and exports go by the page.
    profiles = (view.record.profile for view in (*(step.view for step in steps), end))
    record.profile = next(filter(None, profiles), None)
    finished = Finished(Goal(redactor.text(goal), TaskKind.RECORDED, check), steps, end, False)
    return with_trajectories(Capture(record, first.screenshot, first.packed_html), [finished])


def _clean_url(url: str, redactor: Redactor) -> str:
    url = without_credentials(url)
    origin = "{}://{}".format(*urlsplit(url))
    return origin + redactor.text(url.removeprefix(origin))


def _view(screen: Capture, url: str, redactor: Redactor) -> View:
    record, file = screen.record, screen.screenshot
    assert isinstance(record, StateRecord)
    final_url, image = _clean_url(record.final_url, redactor), decode_image(file)
    if (covered := redactor.clean(record, image)) is not image:
        covered.save(output := io.BytesIO(), "png")
        file = output.getvalue()
    record.url, record.final_url = url, final_url
    capture = Capture.packed(record, file, redactor.text(screen.html))
    return View(capture, record.state.scroll / record.viewport.scale)


def _target_of(step: RecordedStep, view: View) -> int | None:
    """The control at its point, or else the element that the script named."""
    if not step.aim:
        return None
    x, y = (value * view.scale for value in step.aim)
    there = [
        (element.tag != step.tag, box[2] * box[3], element.id)
        for element in view.record.elements
        if (box := element.visible_box) and 0 <= x - box[0] <= box[2] and 0 <= y - box[1] <= box[3]
    ]
    if not there:
        return None
    elements = view.record.elements
    hit = elements[min(there)[-1]]
    above: Element | None = hit
    while above and not above.role:
        above = None if above.parent is None else elements[above.parent]
    return (above or hit).id


def _check(take: Take, start: Facts, end: Facts, screen: Record) -> list[Condition]:
    """What is true at the end and was not at the start."""
    typed = [step.action.text for step in take.steps if step.action.text]
    known = {(each.type, each.selector, each.attribute) for each in start.conditions}
    states = [
        each
        for each in end.conditions
        if each not in start.conditions
        and ((each.type, each.selector, each.attribute) in known or each.value in typed)
    ]
    shown = (" ".join(element.text.split()) for element in screen.elements if element.lines)
    new = [t for t in shown if len(t) in _TEXT_LENGTHS and t in end.text and t not in start.text]
    # What was typed is surely the task's doing. A number may be a time, or count earlier runs.
    new.sort(key=lambda text: (any(map(str.isdigit, text)), not any(t in text for t in typed)))
    is_numbered = take.sent and any(map(str.isdigit, "".join(urlsplit(end.url)[2:])))
    has_url = end.url != start.url and not is_numbered  # what was just made gets a new number
    return [
        *([Condition("url", without_credentials(end.url))] if has_url else []),
        *([take.sent] if take.sent else []),
        *states[:_MOST_STATES],
        *(Condition("text", text) for text in new[:1]),
    ]
