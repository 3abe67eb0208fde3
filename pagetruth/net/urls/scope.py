"""Restricting a crawl to part of a site."""

import re

import msgspec

from pagetruth.net.urls.page_url import PageUrl, is_within


class Scope(msgspec.Struct, frozen=True, omit_defaults=True):
    """`allow` and `deny` are regular expressions, searched for in the whole URL."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()

    def denies(self, page: PageUrl) -> bool:
        return any(re.search(pattern, page.url) for pattern in self.deny)

    def holds(self, page: PageUrl) -> bool:
        return (
            not self.denies(page)
            and (not self.allow or any(re.search(pattern, page.url) for pattern in self.allow))
            and (not self.domains or any(is_within(page.hostname, d) for d in self.domains))
        )
