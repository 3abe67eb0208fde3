"""What a recipe gives to the maker."""

import random
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.tasks.attempt import Attempt
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.view import View


class Goal(NamedTuple):
    words: str
    kind: TaskKind
    check: list[Condition]


class Proposal(NamedTuple):
    """A task that a page seems to offer."""

    kind: TaskKind
    subject: str
    """What it is about, in the same words on every page that has it, such as a header's menu."""
    run: Callable[[Attempt], Awaitable[Goal]]
    """Takes the steps, from the page's first screen. Raises DropError."""


Recipe = Callable[[View, Environment, random.Random], Iterable[Proposal]]
"""Given the whole page. Its proposals come best first, and cost no page load until they run."""
