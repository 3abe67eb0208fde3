"""The caps that limit how many links of one kind are queued."""

import re

from pagetruth.frontier.base import Rules
from pagetruth.net.urls import PageUrl
from pagetruth.net.urls.action_links import ActionLink
from pagetruth.net.urls.traps import LINKS_PER_PATTERN, endless_pattern

ACTIONS_PER_SITE = 200
ACTIONS_PER_SHAPE = 10
"""Each action link gets an index row, so cap them: a table may have 500 delete links."""
_VARYING = re.compile(r"[^/?&=]*\d[^/?&=]*")


def own_caps(link: PageUrl, rules: Rules) -> dict[str, int]:
    """The link's caps, by counter name. Other than action links, `pages_per_site` also applies."""
    if isinstance(link, ActionLink):
        shape = _VARYING.sub("#", link.rest)[:200]
        return {
            rules.cap_of(f"{link.site} actions"): ACTIONS_PER_SITE,
            rules.cap_of(f"{link.site} action {shape}"): ACTIONS_PER_SHAPE,
        }
    pattern = endless_pattern(link)
    return {rules.cap_of(pattern): LINKS_PER_PATTERN} if pattern else {}
