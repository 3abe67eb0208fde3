"""Which pages the trajectories of one page may load, and how often."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from pagetruth.net.failures import AttemptError
from pagetruth.net.urls import PageUrl, parse_url
from pagetruth.net.urls.action_links import actions_of
from pagetruth.net.urls.action_urls import action_in_address
from pagetruth.net.urls.scope import Scope
from pagetruth.records.record import Record

Pace = Callable[[float, PageUrl, asyncio.Event], AbstractAsyncContextManager[None]]
"""Waits for the host's turn, given its Crawl-delay. The event says when it has answered."""


@dataclass
class SiteRules:
    start: Record
    check: Callable[[PageUrl], Awaitable[float]]
    """For robots.txt and opt-outs. Gives the Crawl-delay, or raises AttemptError."""
    scopes: tuple[Scope, ...] = ()
    pace: Pace | None = None
    _action_links: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.home = parse_url(self.start.final_url)
        self.note_links(self.start)

    def note_links(self, record: Record) -> None:
        """A link may show that it acts only by its caption or icon."""
        found = actions_of(record) if record.action_links else {}
        self._action_links.update(parse_url(url).key for url in found)
        self._action_links.discard(self.home.key)

    def acts(self, page: PageUrl) -> bool:
        is_signed_in = bool(self.start.profile and self.start.profile.has_credentials)
        return page.key in self._action_links or bool(action_in_address(page.url, is_signed_in))

    def denies(self, page: PageUrl) -> bool:
        return any(scope.denies(page) for scope in self.scopes)

    async def allows(self, page: PageUrl) -> bool:
        is_in_scope = page.key == self.home.key or all(s.holds(page) for s in self.scopes)
        if page.site == self.home.site and is_in_scope:
            with contextlib.suppress(AttemptError):
                await self.check(page)
                return True
        return False

    @contextlib.asynccontextmanager
    async def turn(self, page: PageUrl, answered: asyncio.Event) -> AsyncIterator[None]:
        """Raises AttemptError."""
        delay = await self.check(page)
        async with self.pace(delay, page, answered) if self.pace else contextlib.nullcontext():
            yield
