"""Making a page's trajectories, and keeping those that a replay proves."""

import asyncio
import logging
import random
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from cachetools import LRUCache

from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.net.failures import AttemptError, PageError
from pagetruth.store.captures import Capture
from pagetruth.tasks.attempt import FEWEST_STEPS, Attempt, DropError, Dropped, perform
from pagetruth.tasks.checks import holds
from pagetruth.tasks.environment import Environment
from pagetruth.tasks.recipes.base import Proposal, Recipe
from pagetruth.tasks.recipes.forms.forms import fill_forms, set_choices
from pagetruth.tasks.recipes.forms.search import search, search_lists
from pagetruth.tasks.recipes.walks.starts import Walks
from pagetruth.tasks.storing import Finished, with_trajectories
from pagetruth.tasks.variety import TYPING_KINDS, SiteHistory
from pagetruth.tasks.view import View

logger = logging.getLogger("pagetruth.tasks")

_LOADS_PER_TASK, _TRIES_PER_LOAD = 2, 4
_MOST_SITES = 200


class TaskMaker:
    """One for a run."""

    def __init__(self, recipes: Sequence[Recipe] = ()) -> None:
        self._recipes = recipes or (fill_forms, search, set_choices, Walks(), search_lists)
        self._sites = LRUCache[tuple[str, str], SiteHistory](_MOST_SITES)
        self.dropped = Counter[Dropped]()

    async def add_to(self, page: Capture, environment: Environment, count: int) -> Capture:
        """With up to `count` trajectories. One that fails loses neither the page nor the others."""
        view, record = View(page), page.record
        site = urlsplit(record.final_url).netloc, record.viewport.name
        proposals = await asyncio.to_thread(self._proposals, view, environment)
        history = self._sites.setdefault(site, SiteHistory())
        kept = await _PageTasks(view, environment, proposals, history, self.dropped).make(count)
        return await asyncio.to_thread(with_trajectories, page, kept)

    def _proposals(self, view: View, environment: Environment) -> list[Proposal]:
        found: list[Proposal] = []
        for number, recipe in enumerate(self._recipes):
            try:
                found += recipe(view, environment, random.Random(f"{view.record.url} {number}"))
            except Exception:  # the other recipes may still find something
                logger.exception("Could not look for tasks on %s", view.record.url)
                self.dropped[Dropped.RECIPE_ERROR] += 1
        return found


class _PageTasks:
    def __init__(
        self,
        page: View,
        environment: Environment,
        proposals: list[Proposal],
        history: SiteHistory,
        dropped: Counter[Dropped],
    ) -> None:
        self._page, self._environment = page, environment
        self._waiting, self._history, self._dropped = proposals, history, dropped
        self._kept: list[Finished] = []
        self._typing_loads = 0

    async def make(self, count: int) -> list[Finished]:
        self._typing_loads = count  # forms that keep failing must leave loads for the rest
        for _ in range(count * _LOADS_PER_TASK):
            if len(self._kept) == count or not self._choose():
                break
            try:
                made = await self._make_one()
                self._refuse_repeat(made)
                await _replay(made, self._environment)
            except (DropError, PageError) as error:
                self._drop(error)
            else:
                self._kept.append(made)
                has_typed = any(step.action.type == "type" for step in made.steps)
                self._history.note_kept(self._proposal, has_typed)
            self._typing_loads -= self._proposal.kind in TYPING_KINDS
        return self._kept

    def _choose(self) -> bool:
        if chosen := self._history.choose(self._waiting, self._typing_loads > 0):
            self._proposal = chosen
            self._waiting.remove(chosen)
            self._history.note_try(chosen)
        return chosen is not None

    async def _make_one(self) -> Finished:
        """A proposal that is dropped before its first step leaves the load to the next."""
        async with self._environment.open() as (session, traffic):
            attempt = Attempt(self._environment, session, traffic, self._page)
            await attempt.look()
            for _ in range(_TRIES_PER_LOAD - 1):
                try:
                    return await _carry_out(self._proposal, attempt)
                except DropError as error:
                    subject = self._proposal.subject
                    if attempt.has_acted or not self._choose():
                        raise
                    self._drop(error, subject)
            return await _carry_out(self._proposal, attempt)

    def _refuse_repeat(self, made: Finished) -> None:
        for other in self._kept:
            if (other.goal.check, _texts_of(other)) == (made.goal.check, _texts_of(made)):
                raise DropError(Dropped.REPEAT)

    def _drop(self, error: DropError | PageError, subject: str = "") -> None:
        self._dropped[error.reason if isinstance(error, DropError) else Dropped.PAGE_ERROR] += 1
        subject = subject or self._proposal.subject
        logger.debug("Dropped %r on %s: %s", subject, self._page.record.url, error)


def _texts_of(made: Finished) -> list[str]:
    return [step.action.text for step in made.steps if step.action.text]


async def _carry_out(proposal: Proposal, attempt: Attempt) -> Finished:
    try:
        goal = await proposal.run(attempt)
    except (DropError, AttemptError, DevToolsError):
        raise
    except Exception as error:
        logger.exception("Could not try %r on %s", proposal.subject, attempt.page.record.url)
        raise DropError(Dropped.RECIPE_ERROR, repr(error)) from error
    if len(attempt.steps) < FEWEST_STEPS:
        raise DropError(Dropped.LENGTH)
    if not await holds(goal.check, attempt.session, attempt.traffic):
        raise DropError(Dropped.NO_EFFECT, goal.words)
    return Finished(goal, attempt.steps, attempt.view)


async def _replay(made: Finished, environment: Environment) -> None:
    """By coordinates and keys alone, with no screenshot."""
    async with environment.open() as (session, traffic):
        if await holds(made.goal.check, session, traffic):
            raise DropError(Dropped.HELD_AT_START, made.goal.words)
        for step in made.steps:
            await perform(session, step.action)
        if not await holds(made.goal.check, session, traffic):
            raise DropError(Dropped.REPLAY_FAILED, made.goal.words)
