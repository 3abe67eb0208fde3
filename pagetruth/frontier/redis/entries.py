"""Entries and links in the form that the server's scripts read and write."""

import msgspec

from pagetruth.frontier.base import LISTED_PRIORITY, Plan, Rules, columns_text
from pagetruth.frontier.caps import own_caps
from pagetruth.net.urls import PageUrl
from pagetruth.net.urls.action_links import ActionLink
from pagetruth.records.ids import page_hash


class StoredEntry(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The fields of a stored entry that Python reads or writes."""

    url: str
    host: str
    site: str
    viewport: str
    depth: int
    priority: float
    steps_left: int
    pages_per_site: int
    viewports: str
    scheme_guessed: bool = False
    trusts_loopback: bool = False
    parent: str | None = None
    seed: str | None = None
    id: str = ""
    state: str = ""
    token: str = ""
    failures: int = 0
    crashes: int = 0
    leftover: str | None = None
    writer: str | None = None
    stale_before: float = 0
    rules: str | None = None
    columns: str | None = None
    states: str | None = None
    action: str | None = None
    result: str = ""
    dated: float | None = None


class _Link(msgspec.Struct, omit_defaults=True):
    page: str
    url: str
    host: str
    site: str
    cap: str
    own_caps: dict[str, int]
    suffix: str = ""
    scheme_guessed: bool = False
    action: str = ""
    is_firm: bool = False


decode_stored = msgspec.json.Decoder(StoredEntry).decode


def seed_entry(address: PageUrl, viewport: str, plan: Plan) -> StoredEntry:
    return StoredEntry(
        url=address.url,
        scheme_guessed=address.scheme_guessed,
        host=address.host,
        site=address.site,
        viewport=viewport,
        depth=0,
        priority=LISTED_PRIORITY,
        steps_left=plan.max_depth,
        pages_per_site=plan.pages_per_site,
        viewports=",".join(plan.viewports),
        trusts_loopback=plan.trusts_loopback,
        rules=plan.rules.key,
        columns=columns_text(address),
        states=plan.states.text if plan.states else None,
    )


def stored_link(link: PageUrl, rules: Rules) -> _Link:
    return _Link(
        page_hash(link.key),
        link.url,
        link.host,
        link.site,
        rules.cap_of(link.site),
        own_caps(link, rules),
        f"_{rules.profile.id}" if rules.profile else "",
        link.scheme_guessed,
        *(link.action if isinstance(link, ActionLink) else ("", False)),
    )
