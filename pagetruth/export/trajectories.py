"""A page's trajectories as they are exported: masked, and with their screens."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pagetruth.browser.capture.redaction import MARK
from pagetruth.export.masking.masker import Masker
from pagetruth.export.masking.trajectories import masked_trajectory
from pagetruth.export.report import Filter, Refusal
from pagetruth.export.samples import Sample
from pagetruth.records.geometry import share_within
from pagetruth.records.labels import MASK
from pagetruth.records.record import Element, Record, Viewport
from pagetruth.records.trajectories import TaskKind, Trajectory

_HIDDEN = re.compile(f"{MASK}|{re.escape(MARK)}")
"""By this export, or by the recorder, which stores no password."""
_TRAINER_TAG = re.compile(r"</?(?:image|video|audio|tool_call)>|<\|\w+\|>")


class Task(NamedTuple):
    id: str
    trajectory: Trajectory
    viewport: Viewport
    screens: list[Sample]
    """The one before each step, and then the last."""
    is_masked: bool
    """Whether some of its words are, so that it cannot be replayed as it stands."""

    def refusal(self) -> Refusal | None:
        trajectory = self.trajectory
        texts = [trajectory.goal, *(step.action.text or "" for step in trajectory.steps)]
        if any(map(_TRAINER_TAG.search, texts)):
            return Filter.TRAINER_TAGS, None
        # What a replay proved would no longer be what is exported.
        if self.is_masked and trajectory.kind is not TaskKind.RECORDED:
            return Filter.MASKED, None
        return None

    def target(self, number: int) -> Element | None:
        wanted = self.trajectory.steps[number].element
        return next((e for e in self.screens[number].elements if e.id == wanted), None)

    def is_step_masked(self, number: int) -> bool:
        """Whether it would teach a model to type blocks, or to click on a grey bar."""
        action, target = self.trajectory.steps[number].action, self.target(number)
        if _HIDDEN.search(action.text or action.key or ""):
            return True
        is_filled_field = target and target.state and target.state.value  # known by its caption
        if action.type not in {"click", "hover"} or not action.point or is_filled_field:
            return False
        x, y = (value * self.viewport.scale for value in action.point)
        return any(share_within((x, y, 1, 1), bar) for bar in self.screens[number].bars)


def tasks_of(
    page_id: str, page: Record, screens: Mapping[str, Sample], masker: Masker | None
) -> Iterator[Task]:
    for number, stored in enumerate(page.trajectories, 1):
        trajectory = masked_trajectory(stored, masker) if masker else stored
        shown = [screens[name] for name in (*(step.screen for step in stored.steps), stored.end)]
        texts = (step.action.text or "" for step in stored.steps)
        is_masked = trajectory != stored or any(map(_HIDDEN.search, texts))
        yield Task(f"{page_id}_task{number}", trajectory, page.viewport, shown, is_masked)
