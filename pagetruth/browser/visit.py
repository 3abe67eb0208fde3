"""What a Capturer is asked for, and what it returns."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field

from pagetruth.browser.states.claims import Claims
from pagetruth.browser.tab.documents import RedirectCheck
from pagetruth.browser.tab.login_watch import LoginWatch
from pagetruth.browser.tab.scripted import PageScript
from pagetruth.browser.tab.tab import TabKey
from pagetruth.browser.tab.target import Stopwatch
from pagetruth.net.credentials import Credentials
from pagetruth.records.states import StatePlan
from pagetruth.store.captures import Capture

Pacing = Callable[[asyncio.Event], AbstractAsyncContextManager[None]]
"""Entered before the page is asked for. The event is set when its host has answered."""


@dataclass(kw_only=True)
class Visit:
    """One page to capture."""

    url: str
    name: str
    """The name of the capture's files."""
    key: TabKey
    given: Credentials | None = None
    """The user's credentials. `key` may have more, from earlier pages of a named context."""
    watch: LoginWatch | None = None
    html: str | None = field(default=None, repr=False)
    """The document to show at the URL, in place of its own."""
    referrer: str | None = None
    deadline: float | None = None
    check_redirect: RedirectCheck | None = None
    on_answer: Callable[[], None] | None = None
    """Called when a document's host has answered, or failed to."""
    pacing: Pacing | None = None
    script: PageScript | None = None
    keep_open: AsyncExitStack | None = None
    """If given, the page lives on after its capture, until this is closed."""
    states: StatePlan | None = None
    claims: Claims = field(default_factory=Claims)
    stopwatch: Stopwatch = field(default_factory=Stopwatch)


@dataclass(frozen=True)
class Captured:
    capture: Capture
    headers: dict[str, str] = field(repr=False)
    """The document's response headers. Repeated values are joined by newlines."""
    pause: float = 0
    """Seconds to wait before a retry, as asked by the host of a missing part."""
