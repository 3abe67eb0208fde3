"""Capturing with a login: passing it on from page to page, and seeing when it is not accepted."""

import contextlib
import dataclasses
from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import Enum, auto

import msgspec
from cachetools import LRUCache

from pagetruth.browser.capturer import Captured, Capturer, Visit
from pagetruth.browser.tab.login_watch import LoginWatch
from pagetruth.browser.tab.scripted import PageScript
from pagetruth.net.credentials import Credentials
from pagetruth.net.failures import PageError
from pagetruth.net.login.changes import LoginChanges
from pagetruth.net.login.shared import SharedLogin
from pagetruth.net.login.signs import LoginSigns, leads_to, signs_of
from pagetruth.net.login.tokens import is_login_header
from pagetruth.net.login.words import is_sign_in_address
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.records.outcomes import Reason
from pagetruth.records.record import Record

_LOGINS_IN_MEMORY = 10_000


class Hint(Enum):
    """A sign that the login may have expired. None is proof."""

    FORBIDDEN = auto()
    SCRIPT_REFUSED = auto()
    OFFERS_SIGN_IN = auto()


@dataclass
class Result:
    """The outcome of one visit. A page that demands a sign-in fails with `signed_out`."""

    outcome: Captured | PageError
    hint: Hint | None = None
    offers_sign_out: bool = False

    @property
    def demand(self) -> str:
        error = self.outcome
        is_so = isinstance(error, PageError) and error.reason is Reason.SIGNED_OUT
        return error.detail if isinstance(error, PageError) and is_so else ""

    @property
    def is_in_order(self) -> bool:
        return isinstance(self.outcome, Captured) and not self.hint

    @property
    def is_refused(self) -> bool:
        return bool(self.demand) or self.hint in {Hint.FORBIDDEN, Hint.SCRIPT_REFUSED}

    def captured(self) -> Captured:
        if isinstance(self.outcome, PageError):
            raise self.outcome
        return self.outcome


def has_login(visit: Visit) -> bool:
    """Whether the visit has a login that a live site could refuse."""
    if (profile := visit.key.profile) and profile.from_archive:
        return False
    return has_given_login(visit) or bool(visit.script and visit.script.has_login)


def has_given_login(visit: Visit) -> bool:
    given = visit.given
    return bool(given and (given.login or any(is_login_header(*h) for h in given.headers)))


class SignedInVisits:
    """A login's first page loads alone, and so do all once the site has rotated a secret."""

    def __init__(self, capturer: Capturer) -> None:
        self._capturer = capturer
        self._kept = LRUCache[str, SharedLogin](_LOGINS_IN_MEMORY)

    async def visit(self, visit: Visit) -> Result:
        """Raises DeferPage."""
        if not (visit.given and visit.given.login):  # there is nothing to pass on
            return await self._load(visit, _LoginCheck(visit, LoginChanges()))
        kept, result = self._kept_for(visit.given), None
        async with kept.turn() as is_alone:
            if is_alone:
                return await self._load_alone(visit, kept)
            start = kept.read()
            check = _LoginCheck(visit, start)
            try:
                result = await self._load(visit, check)
            finally:
                changes = check.watch.changes
                # A page with a stale cookie may be sent a guest's. So a good page's new secret
                # outranks an error page's, and a refused page's waits until the others are done.
                if result is None:
                    kept.add(changes.without_removals(), start)
                elif not changes.rotates:
                    kept.add(changes, start)
                elif result.is_in_order:
                    kept.add(changes)
                elif not result.is_refused:
                    kept.add(changes.without_removals(), start)
        if result.is_in_order or not (result.is_refused or kept.read().rotates):
            return result
        async with kept.turn(alone=True):
            was_overtaken = kept.read().rotates
            kept.add(changes.without_removals(), start)
            return await self._load_alone(visit, kept) if was_overtaken else result

    @contextlib.asynccontextmanager
    async def lend(self, visit: Visit) -> AsyncIterator[LoginWatch | None]:
        """The current login, for a page that is acted on. Only rotated secrets outlive it."""
        if not (visit.given and visit.given.login):
            yield _LoginCheck(visit, LoginChanges()).watch if has_login(visit) else None
            return
        kept = self._kept_for(visit.given)
        async with kept.turn():
            watch = _LoginCheck(visit, kept.read()).watch
            login = watch.credentials.login
            watch.on_change = lambda changes: kept.add(changes.rotations_of(login))
            yield watch

    async def visit_anonymously(self, visit: Visit) -> Result:
        plain = dataclasses.replace(visit, key=visit.key._replace(credentials=None))
        if visit.script:
            options = visit.script.context_options | {"http_credentials": None}
            plain.script = PageScript(options, signs_in="before")  # so that it is checked
        return await self._load(plain, _LoginCheck(plain, LoginChanges()))

    def start_afresh(self, visit: Visit) -> None:
        """The next run gets the login as it was given."""
        if visit.given and visit.given.login:
            self._kept_for(visit.given).discard()

    def _kept_for(self, given: Credentials) -> SharedLogin:
        if (key := given.id) not in self._kept:
            self._kept[key] = SharedLogin(given)
        return self._kept[key]

    async def _load_alone(self, visit: Visit, kept: SharedLogin) -> Result:
        check = _LoginCheck(visit, kept.read())
        # At once, since the old value may be dead and the process may be killed.
        check.watch.on_change = lambda changes: kept.add(changes.without_removals())
        result = await self._load(visit, check)
        if isinstance(result.outcome, Captured):
            kept.add(check.watch.changes)
            kept.has_worked = True
        return result

    async def _load(self, visit: Visit, check: "_LoginCheck") -> Result:
        key = visit.key._replace(login_id=visit.given.id if visit.given else "")
        own = dataclasses.replace(
            visit, key=key, watch=check.watch, check_redirect=check.check_redirect
        )
        try:
            captured = await self._capturer.capture(own)
        except PageError as error:
            return check.failed(error)
        hint = Hint.OFFERS_SIGN_IN if check.signs.offers_sign_in else None
        hint = Hint.SCRIPT_REFUSED if check.watch.was_refused else hint
        return Result(captured, hint, check.signs.offers_sign_out)


class _LoginCheck:
    """Checks whether one load of a page was signed in."""

    def __init__(self, visit: Visit, changes: LoginChanges) -> None:
        self._visit, self._page = visit, parse_url(visit.url)
        given = visit.key.credentials or Credentials(self._page.site)
        current = msgspec.structs.replace(given, login=changes.applied_to(given.login))
        self.watch = LoginWatch(current, self._check)
        self.signs = LoginSigns()

    @property
    def _is_exempt(self) -> bool:
        """Whether steps sign in is known only once they have run."""
        visit = self._visit
        return visit.html is not None or is_sign_in_address(self._page) or not has_login(visit)

    async def check_redirect(self, page: PageUrl) -> object:
        self.watch.address = page.url
        return await self._visit.check_redirect(page) if self._visit.check_redirect else None

    def failed(self, error: PageError) -> Result:
        """The sign-in page itself may be out of reach, as when robots.txt disallows it."""
        demand = "answers HTTP 401" if error.status == 401 or "INVALID_AUTH" in error.detail else ""
        with contextlib.suppress(BadUrlError):
            if self.watch.address and is_sign_in_address(last := parse_url(self.watch.address)):
                demand = leads_to(last)
        if demand and not self._is_exempt:
            return Result(PageError(Reason.SIGNED_OUT, demand, error.status))
        return Result(error, Hint.FORBIDDEN if error.status == 403 else None)

    def _check(self, record: Record) -> None:
        if (script := self._visit.script) and script.init and self.watch.token_was_refused:
            script.signs_in = "before"  # an init script's token, which the page may have dropped
        if self._is_exempt:
            return
        self.signs = signs_of(record)
        if self.signs.demand:
            raise PageError(Reason.SIGNED_OUT, self.signs.demand)
        if self.watch.token_was_refused:
            raise PageError(Reason.SIGNED_OUT, "has its token refused with HTTP 401")
