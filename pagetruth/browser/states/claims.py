"""Counting the kinds of widget that a site's pages show, so that each is captured twice at most."""

import asyncio
import random
import time
from collections import defaultdict
from typing import Literal

import msgspec

from pagetruth.browser.states.looks import Look, digest

MOST_OF_A_KIND = 2
_PENDING_SECONDS = 900
_TRIES, _LONGEST_PAUSE = 3, 0.3


class Trial(msgspec.Struct, frozen=True, omit_defaults=True):
    """What came of acting on a control."""

    trigger: str
    """A digest of the control's kind."""
    outcome: Literal["kept", "repeat", "nothing"] = "kept"
    look: Look | None = None
    until: float | None = None
    """Set while its page is being captured. It is void afterwards, as the worker has died."""


class Claims:
    """One page's view of its site's trials. `by_page` is shared with the site's other pages."""

    def __init__(self, page: str = "", by_page: dict[str, list[Trial]] | None = None) -> None:
        self.page = page
        self.by_page = {} if by_page is None else by_page
        self._earlier = [trial for trial in self.by_page.get(page, []) if not trial.until]
        """Those of the page's last capture, which stand until this one replaces it."""
        self.start()

    def start(self) -> None:
        """The page is being loaded, perhaps not for the first time."""
        self._own: list[Trial] = []
        self._publish()

    def recount(self) -> None:
        """Take in what other pages have done meanwhile."""
        now = time.time()
        others = (t for page, trials in self.by_page.items() if page != self.page for t in trials)
        self._by_trigger = defaultdict[str, list[Trial]](list)
        self._looks: list[Look] = []
        self._counts: dict[Look, int] = {}
        for trial in [*(t for t in others if (t.until or now) >= now), *self._own]:
            self._by_trigger[trial.trigger].append(trial)
            if trial.look and trial.outcome == "kept":
                self._looks.append(trial.look)

    def times_tried(self, trigger: str) -> int:
        return len(self._by_trigger.get(digest(trigger), ()))

    def is_free(self, trigger: str, most: int = MOST_OF_A_KIND) -> bool:
        """Whether such a control may still give a state that is wanted."""
        trials = self._by_trigger.get(digest(trigger), ())
        is_spent = sum(trial.outcome != "repeat" for trial in trials) >= most
        return not is_spent and not any(self.is_full(trial.look) for trial in trials)

    def is_full(self, look: Look | None) -> bool:
        if look and look not in self._counts:
            self._counts[look] = sum(map(look.is_like, self._looks))
        return look is not None and self._counts[look] >= MOST_OF_A_KIND

    def note_nothing(self, trigger: str) -> None:
        self._add(Trial(digest(trigger), "nothing"))

    async def take(self, trigger: str, look: Look | None, most: int = MOST_OF_A_KIND) -> bool:
        """Claim a place for a state. False if the site has enough of its kind.

        A worker writes its claim before it reads the others', so of two that race, at least one
        sees the other and steps back. If both do, they try again.
        """
        trial = Trial(digest(trigger), "kept", look)
        for _ in range(_TRIES):
            self.recount()
            if self.is_full(look) or not self.is_free(trigger, most):
                break
            self._add(trial)
            try:
                await self._exchange()
            finally:
                self._own.pop()
                self._publish()
            if not self.is_full(look) and self.is_free(trigger, most):
                self._add(trial)
                return True
            await self._exchange()
            await asyncio.sleep(random.uniform(0, _LONGEST_PAUSE))
            await self._exchange()
        self._add(Trial(trial.trigger, "repeat", look))
        return False

    async def finish(self) -> None:
        """The page is captured."""
        self.by_page[self.page] = list(self._own)
        await self._save()

    async def withdraw(self) -> None:
        """The page has failed, and uses up nothing."""
        self.by_page[self.page] = self._earlier
        await self._save()

    async def _exchange(self) -> None:
        """Tell other workers of this page's trials, and then learn of theirs."""

    async def _save(self) -> None:
        """Store this page's trials."""

    def _add(self, trial: Trial) -> None:
        self._own.append(trial)
        self._publish()

    def _publish(self) -> None:
        until, earlier = time.time() + _PENDING_SECONDS, list(self._earlier)
        pending = []
        for trial in self._own:
            same = (trial.trigger, trial.outcome)
            if again := next((t for t in earlier if (t.trigger, t.outcome) == same), None):
                earlier.remove(again)
            else:
                pending.append(msgspec.structs.replace(trial, until=until))
        self.by_page[self.page] = self._earlier + pending
        self.recount()
