"""From a first control, through what each press newly offers, to an end that can be checked."""

import random
import re
from collections import defaultdict

from pagetruth.records.record import Element
from pagetruth.records.trajectories import Condition, TaskKind
from pagetruth.screens.screen import Control, plain
from pagetruth.screens.visual import Look
from pagetruth.tasks.attempt import FEWEST_STEPS, MOST_STEPS, Attempt, DropError, Dropped
from pagetruth.tasks.checks import SCRIPT
from pagetruth.tasks.recipes.base import Goal
from pagetruth.tasks.recipes.walks import addresses
from pagetruth.tasks.recipes.walks.effects import Outcome, press
from pagetruth.tasks.recipes.walks.ends import Ends
from pagetruth.tasks.recipes.walks.offers import FILTER, SORT, Choice, Use, choices_among
from pagetruth.tasks.recipes.walks.wording import Effect, Move, goal_words
from pagetruth.tasks.view import View

_MOST_MOVES, _MOST_PAGES = 5, 3
_GOING_ON = {Effect.PAGE: 0.35, Effect.FILTER: 0.4, Effect.SORT: 0, Effect.CHOICE: 0}
"""The chance to go on from an end. From a tab, a section or a dialog it is one half."""
_SCROLLING, _MOST_SCROLLS = 0.25, 2
_WEIGHTS = {"refine": 5, "inside": 6, "margin": 0.3}
_WEIGHTS |= {Use.TAB: 4, Use.OPENER: 2, Use.ITEM: 1, Use.LINK: 1}
_MARGINS = {"header", "nav", "aside", "banner", "navigation", "complementary"}
_KINDS = {
    Effect.SORT: TaskKind.SORT,
    Effect.FILTER: TaskKind.FILTER,
    Effect.CHOICE: TaskKind.CHOOSE,
}
_NO_FILTER = re.compile(r"(?i)\W*(all|any|clear|reset)\b")


class Walk:
    """Nothing is taken that an earlier screen or page offered too, so no step is a detour."""

    def __init__(self, first: Control | Element, ends: Ends, rng: random.Random) -> None:
        self._first, self._ends, self._rng = first, ends, rng
        self._moves: list[Move] = []
        self._linked: set[object] = set()
        """Where the pages that it has left lead, by hidden links too."""
        self._link = ""
        """Of its last move."""
        self._since = 0
        """The first step of its present clause: after a filter, the same menus are wanted."""

    async def run(self, attempt: Attempt) -> Goal:
        self._attempt = attempt
        choices = await self._open(await choices_among(attempt, [await attempt.reach(self._first)]))
        if not choices:
            raise DropError(Dropped.NO_TARGET, "it is harmful, or has no name of its own")
        while True:
            outcome = await self._take(self._pick(choices))
            is_end = bool(outcome.check) and len(attempt.steps) >= FEWEST_STEPS
            if is_end and not self._goes_on():
                return self._goal(outcome.check)
            if not (choices := await self._next_choices(may_scroll=not is_end)):
                if is_end:
                    return self._goal(outcome.check)
                raise DropError(Dropped.NO_TARGET, f"nothing new after {self._moves[-1].name}")

    async def _take(self, choice: Choice) -> Outcome:
        attempt, before, shown = self._attempt, self._url, self._attempt.view
        links = await attempt.session.run(SCRIPT, "allLinks")
        earlier = self._seen_links()
        is_below = bool(attempt.steps) and attempt.steps[-1].action.type == "scroll"
        outcome = await press(attempt, choice, self._moves, self._rng)
        has_left = addresses.identity_of(self._url) != addresses.identity_of(before)
        is_new_page = has_left and outcome.move.effect is Effect.PAGE
        if is_new_page and addresses.identity_of(self._url) in earlier:
            raise DropError(Dropped.DETOUR, self._url)
        if self._since and not addresses.filters_of(before) <= addresses.filters_of(self._url):
            raise DropError(Dropped.DETOUR, "the filter was lost")
        if is_new_page or not addresses.is_same_page(before, self._url):
            self._linked |= {addresses.identity_of(url) for url in [before, *dict(links)]}
        if outcome.move.effect in {Effect.SORT, Effect.FILTER, Effect.TAB}:
            # The default changes the address or an attribute, and nothing else.
            if self._moves and self._moves[-1].effect is Effect.MENU:
                shown = attempt.steps[-2].view
            if _words_on(shown) == _words_on(attempt.view):
                raise DropError(Dropped.NO_EFFECT, f"{choice.name.words} shows the same")
        if outcome.move.effect is Effect.FILTER:
            self._since = len(attempt.steps)
        self._moves.append(outcome.move._replace(is_below=is_below))
        self._link = choice.offer.url
        return outcome

    def _goes_on(self) -> bool:
        effects = [move.effect for move in self._moves]
        if effects.count(Effect.PAGE) >= _MOST_PAGES or effects.count(Effect.FILTER) > 1:
            return False
        return self._rng.random() < _GOING_ON.get(effects[-1], 0.5) / (1 + (len(effects) > 2))

    async def _next_choices(self, may_scroll: bool) -> list[Choice]:
        attempt, last = self._attempt, self._moves[-1].effect
        is_full = len(self._moves) >= _MOST_MOVES or len(attempt.steps) >= MOST_STEPS
        if is_full or last in {Effect.SORT, Effect.CHOICE}:
            return []
        choices = await self._fresh_choices()
        if not (may_scroll and last is Effect.PAGE):
            return choices
        if choices and self._rng.random() < _SCROLLING:
            links, seen = await attempt.session.run(SCRIPT, "allLinks"), self._seen_links()
            below = {addresses.identity_of(url) for url, is_below in links if is_below}
            if len(below - seen) > 2:
                choices = []
        for _ in range(_MOST_SCROLLS):
            if choices or not await attempt.scroll_down():
                break
            choices = await self._fresh_choices()
        return choices or await self._fresh_choices()

    async def _fresh_choices(self) -> list[Choice]:
        attempt = self._attempt
        views = [step.view for step in attempt.steps[self._since :]]
        seen = {_key(control) for view in views for control in view.controls}
        fresh = [control for control in attempt.view.controls if _key(control) not in seen]
        choices = await choices_among(attempt, fresh)
        if self._since and self._moves[-1].effect is Effect.FILTER:
            choices = [choice for choice in choices if _sorts(choice)]
        elif self._since:
            choices = [c for c in choices if c.use is Use.ITEM or self._stays(c)]
        if len(choices) > 2 and SORT.search(self._moves[-1].name.words):
            del choices[0]  # as a rule it is the default, even if nothing marks it
        return await self._open([c for c in choices if not self._ends.is_worn(c.offer.url)])

    async def _open(self, choices: list[Choice]) -> list[Choice]:
        """Those whose links may be followed, and lead somewhere new."""
        seen, found = self._seen_links(), []
        for choice in choices:
            url = choice.offer.url
            if url and not choice.offer.may_hover:
                is_old = addresses.identity_of(url) in seen
                if (
                    is_old
                    or addresses.is_file(url)
                    or not await self._attempt.environment.may_visit(url)
                ):
                    continue
            stays = choice.use in {Use.ITEM, Use.FACET} or self._stays(choice)
            if not (stays and _NO_FILTER.match(choice.name.words)):
                found.append(choice)
        return found

    def _pick(self, choices: list[Choice]) -> Choice:
        """By class first, so that a long list of links does not crowd out a page's tabs."""
        classes = defaultdict(list)
        for choice in [c for c in choices if not self._ends.count(c.offer.url)] or choices:
            url = choice.offer.url
            refines = choice.use is Use.FACET or FILTER.search(choice.name.words) or _sorts(choice)
            if refines or (url and addresses.refinement(self._url, url)):
                classes["refine"].append(choice)
            elif url and addresses.is_below(url, self._url):
                classes["inside"].append(choice)
            elif choice.use is Use.LINK and _is_in_margin(self._attempt.view, choice.control):
                classes["margin"].append(choice)
            else:
                classes[choice.use].append(choice)
        [name] = self._rng.choices(list(classes), [_WEIGHTS[name] for name in classes])
        return self._rng.choice(classes[name])

    def _seen_links(self) -> set[object]:
        seen = self._linked | {addresses.identity_of(self._url)}
        for view in (step.view for step in self._attempt.steps):
            links = (addresses.link_of(c.element, view.record.final_url) for c in view.controls)
            seen.update(map(addresses.identity_of, filter(None, links)))
        return seen

    def _stays(self, choice: Choice) -> bool:
        return bool(choice.offer.url) and addresses.is_same_page(choice.offer.url, self._url)

    @property
    def _url(self) -> str:
        return self._attempt.view.record.final_url

    def _goal(self, check: list[Condition]) -> Goal:
        effects = [move.effect for move in self._moves]
        has_scrolled = any(step.action.type == "scroll" for step in self._attempt.steps)
        if len(effects) == 1:
            kind = TaskKind.SCROLL if has_scrolled else TaskKind.OPEN
        else:
            kind = TaskKind.NAVIGATE if effects.count(Effect.PAGE) > 1 else TaskKind.OPEN
        self._ends.add(self._link)
        words = goal_words(self._moves, self._rng)
        return Goal(words, _KINDS.get(effects[-1], kind), check)


def _key(control: Control) -> tuple[str, bool]:
    return plain(control.label), control.look is Look.MENU


def _is_in_margin(view: View, control: Control) -> bool:
    lineage = view.ancestors(control.element)
    return any({e.tag, e.attributes.get("role")} & _MARGINS for e in lineage)


def _words_on(view: View) -> list[str]:
    """Without figures, as a page may show how long it took."""
    return re.findall(r"[^\W\d]+", " ".join(element.text for element in view.screen.lasting))


def _sorts(choice: Choice) -> bool:
    return choice.use is Use.COLUMN or bool(SORT.search(choice.name.words))
