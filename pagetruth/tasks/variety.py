"""Which proposal to try next, so that a site's trajectories differ from each other."""

from collections import Counter
from collections.abc import Sequence

from cachetools import LRUCache

from pagetruth.records.trajectories import TaskKind
from pagetruth.tasks.recipes.base import Proposal

TYPING_KINDS = {TaskKind.FORM, TaskKind.SEARCH}
_TYPING_SHARE = 0.4
_MOST_TRIES, _MOST_SUBJECTS = 3, 2000
_FAILURE = 2
"""A try that is dropped counts as so many, as it is likely to be dropped again."""


class SiteHistory:
    """What has been tried on one site."""

    def __init__(self) -> None:
        self._subjects = LRUCache[int, int](_MOST_SUBJECTS)
        self._kinds = Counter[TaskKind]()
        self._kept = self._typed = 0

    def choose(self, proposals: Sequence[Proposal], may_type: bool) -> Proposal | None:
        """Of equals, the first. Unless it `may_type`, those that type come last."""
        wants_typing = may_type and self._typed < _TYPING_SHARE * (self._kept + 1)

        def rank(proposal: Proposal) -> tuple[bool, int, int]:
            is_unwanted = (proposal.kind in TYPING_KINDS) != wants_typing
            return is_unwanted, self._tries(proposal), self._kinds[proposal.kind]

        free = (proposal for proposal in proposals if self._tries(proposal) < _MOST_TRIES)
        return min(free, key=rank, default=None)

    def note_try(self, proposal: Proposal) -> None:
        """Before it runs, since other pages of the site are choosing meanwhile."""
        self._subjects[_key(proposal)] = self._tries(proposal) + _FAILURE
        self._kinds[proposal.kind] += 1

    def note_kept(self, proposal: Proposal, has_typed: bool) -> None:
        self._subjects[_key(proposal)] = max(1, self._tries(proposal) - _FAILURE + 1)
        self._kept += 1
        self._typed += has_typed

    def _tries(self, proposal: Proposal) -> int:
        return self._subjects.get(_key(proposal), 0)


def _key(proposal: Proposal) -> int:
    return hash((proposal.kind, proposal.subject))
