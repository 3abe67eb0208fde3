"""The links that walks have ended on, so that a site's goals do not all ask for the same."""

from cachetools import LRUCache

from pagetruth.tasks.recipes.walks.addresses import identity_of

_MOST_USES, _MOST_LINKS = 2, 20_000


class Ends:
    def __init__(self) -> None:
        self._uses = LRUCache[int, int](_MOST_LINKS)

    def add(self, link: str) -> None:
        if link:
            self._uses[hash(identity_of(link))] = self.count(link) + 1

    def count(self, link: str) -> int:
        return self._uses.get(hash(identity_of(link)), 0)

    def is_worn(self, link: str) -> bool:
        return self.count(link) >= _MOST_USES
