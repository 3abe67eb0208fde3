"""Capturing a widget that a site repeats, such as its header's menu, on one page only."""

import hashlib
from dataclasses import dataclass, field


@dataclass
class Claims:
    """Which page captures which widget. `owners` is shared with the site's other pages."""

    page: str = ""
    owners: dict[str, str] = field(default_factory=dict)

    def is_free(self, key: str | None) -> bool:
        return key is None or self.owners.get(_digest(key), self.page) == self.page

    def claim(self, key: str | None) -> None:
        if key is not None:
            self.owners.setdefault(_digest(key), self.page)

    @property
    def own(self) -> list[str]:
        return [digest for digest, page in self.owners.items() if page == self.page]


def _digest(key: str) -> str:
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).hexdigest()
