"""Making a page's trajectories, and keeping those that a replay proves."""

import asyncio
import logging
import random
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from pagetruth.net.failures import PageError
from pagetruth.records.errors import InputError
from pagetruth.store.captures import Capture
from pagetruth.tasks.attempt import FEWEST_STEPS, Attempt, DropError, Dropped, perform
from pagetruth.tasks.checks import holds
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.recipes.base import Proposal, Recipe
from pagetruth.tasks.storing import Finished, with_trajectories
from pagetruth.tasks.view import View

logger = logging.getLogger("pagetruth.tasks")

RECIPES: Sequence[Recipe] = ()
_TRIES_PER_TASK = 2


class TaskMaker:
    """One for a run."""

    def __init__(self, recipes: Sequence[Recipe] = RECIPES) -> None:
        self._recipes = recipes
        self.dropped = Counter[Dropped]()

    async def add_to(self, page: Capture, environment: Environment, count: int) -> Capture:
        """With up to `count` trajectories. One that fails loses neither the page nor the others."""
        view = View(page)
        proposals = await asyncio.to_thread(self._proposals, view, environment)
        kept: list[Finished] = []
        for proposal in proposals[: count * _TRIES_PER_TASK]:
            try:
                kept.append(await _proved(await _made(proposal, view, environment), environment))
            except (DropError, InputError, PageError) as error:
                self.dropped[
                    error.reason if isinstance(error, DropError) else Dropped.PAGE_ERROR
                ] += 1
                logger.debug("Dropped %r on %s: %s", proposal.subject, page.record.url, error)
            if len(kept) == count:
                break
        return await asyncio.to_thread(with_trajectories, page, kept)

    def _proposals(self, view: View, environment: Environment) -> list[Proposal]:
        rng = random.Random(view.record.url)
        each = [recipe(view, environment, rng) for recipe in self._recipes]
        return list(filter(None, chain.from_iterable(zip_longest(*each))))


async def _made(proposal: Proposal, page: View, environment: Environment) -> Finished:
    async with environment.open() as (session, traffic):
        attempt = Attempt(environment, session, traffic, page)
        await attempt.look()
        goal = await proposal.run(attempt)
        if len(attempt.steps) < FEWEST_STEPS:
            raise DropError(Dropped.LENGTH)
        if not await holds(goal.check, session, traffic):
            raise DropError(Dropped.NO_EFFECT)
        return Finished(goal, attempt.steps, attempt.view)


async def _proved(made: Finished, environment: Environment) -> Finished:
    async with environment.open() as (session, traffic):
        if await holds(made.goal.check, session, traffic):
            raise DropError(Dropped.HELD_AT_START)
        for step in made.steps:
            await perform(session, step.action)
        if not await holds(made.goal.check, session, traffic):
            raise DropError(Dropped.REPLAY_FAILED)
    return made
