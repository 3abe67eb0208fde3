"""Masking a trajectory's words as its screens are masked."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from pagetruth.export.masking.escapes import Span
from pagetruth.export.masking.masker import Masker, divided, masked
from pagetruth.export.masking.phones import regions_of
from pagetruth.export.masking.redaction import learn_values
from pagetruth.records.record import Record
from pagetruth.records.trajectories import Condition, Step, TaskKind, Trajectory


def masker_for(page: Record, screens: Mapping[str, Record]) -> Masker:
    """It has seen every screen, since only a later one may show that typed text is private."""
    made = [each for each in page.trajectories if each.kind is not TaskKind.RECORDED]
    masker = Masker(regions_of(page), (v for each in made for v in _made_up(each, page, screens)))
    for record in screens.values():
        learn_values(record, masker)
    for each in page.trajectories:
        for text in (each.goal, "".join(map(_typed, each.steps))):
            masker.learn(text[start:end] for start, end in masker.spans(text))
    return masker


def masked_trajectory(trajectory: Trajectory, masker: Masker) -> Trajectory:
    # A value may be typed in parts, or key by key.
    typed = list(map(_typed, trajectory.steps))
    spans: list[list[Span]] = [[] for _ in typed]
    for parts in divided(masker.spans("".join(typed)), typed):
        for number, span in parts:
            spans[number].append(span)
    return replace(
        trajectory,
        goal=masker.text(trajectory.goal),
        url=masker.code(trajectory.url),
        steps=[_step(step, own, masker) for step, own in zip(trajectory.steps, spans, strict=True)],
        check=[_condition(condition, masker) for condition in trajectory.check],
    )


def _made_up(trajectory: Trajectory, page: Record, screens: Mapping[str, Record]) -> Iterator[str]:
    """What was typed, unless it was taken from the page, as the words of a search are."""
    seen = _words_of(page)
    for step in trajectory.steps:
        seen += _words_of(screens[step.screen])
        if step.action.type == "type" and (text := step.action.text) and text.lower() not in seen:
            yield text


def _words_of(record: Record) -> str:
    said = ((e.text, e.name or "", e.state.value if e.state else "") for e in record.elements)
    return " ".join(text for own in said for text in own).lower()


def _typed(step: Step) -> str:
    """A line break for an action that types nothing."""
    action = step.action
    text = action.text if action.type == "type" else action.key
    return text if text and (action.type == "type" or len(text) == 1) else "\n"


def _step(step: Step, spans: list[Span], masker: Masker) -> Step:
    action = step.action
    key = action.key and masked(action.key, spans)
    text = action.text and masker.text(masked(action.text, spans))
    return replace(step, action=replace(action, key=key, text=text))


def _condition(condition: Condition, masker: Masker) -> Condition:
    value, selector = condition.value, condition.selector
    if isinstance(value, str):
        value = masker.text(value) if condition.type in {"text", "value"} else masker.code(value)
    return replace(condition, value=value, selector=selector and masker.code(selector))
