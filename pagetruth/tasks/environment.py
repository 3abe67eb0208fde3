"""Where a page's trajectories are made and replayed."""

from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from pagetruth.browser.session.session import Session


class Sent(NamedTuple):
    """A request other than GET that was let out."""

    method: str
    url: str
    status: int


class Traffic(Protocol):
    """What the network policy of one session has done so far."""

    sent: list[Sent]
    refused: int
    """How many requests it held back, so that the page may lack something."""


class Environment(Protocol):
    is_disposable: bool
    """Whether forms may be sent, and typed text may reach the server."""
    can_reset: bool
    """Whether what one session sent is undone before the next."""

    def open(self) -> AbstractAsyncContextManager[tuple[Session, Traffic]]:
        """A fresh browser context that shows the page, as any new visitor gets it."""

    async def may_visit(self, url: str) -> bool:
        """Whether a link to it would be let out."""
