"""From the steps that were taken to the trajectories and screens of a page's capture."""

import dataclasses
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from pagetruth.records.states import ScreenState, StateKind
from pagetruth.records.trajectories import Step, Trajectory, screen_name
from pagetruth.store.captures import Capture
from pagetruth.store.naming import as_state, name_of
from pagetruth.tasks.attempt import Taken
from pagetruth.tasks.recipes.base import Goal
from pagetruth.tasks.view import View


class Finished(NamedTuple):
    goal: Goal
    steps: list[Taken]
    end: View
    is_replayed: bool = True


def with_trajectories(page: Capture, finished: Sequence[Finished]) -> Capture:
    """A screen with the same picture and labels as another is stored once."""
    page_name = name_of(page.record)
    screens: dict[bytes, tuple[str, Capture]] = {}

    def screen_of(view: View) -> str:
        capture = view.capture
        content = capture.screenshot + msgspec.json.encode(view.record.elements)
        if (key := hashlib.sha256(content).digest()) not in screens:
            name = screen_name(page_name, number := len(screens) + 1)
            state = ScreenState(
                number=number,
                kind=StateKind.STEP,
                widget=None,
                page=page_name,
                before=None,
                actions=[],
                scroll=round(view.scroll * view.scale),
                appeared=[],
                went=[],
                changed=[],
            )
            screens[key] = name, as_state(capture.as_files(), name, state)
        return screens[key][0]

    page.record.trajectories = [
        Trajectory(
            goal=each.goal.words,
            kind=each.goal.kind,
            url=page.record.url,
            steps=[Step(screen_of(step.view), step.action, step.element) for step in each.steps],
            end=screen_of(each.end),
            check=each.goal.check,
            is_replayed=each.is_replayed,
        )
        for each in finished
    ]
    return dataclasses.replace(page, screens=tuple(capture for _, capture in screens.values()))
