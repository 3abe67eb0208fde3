"""Finding out whether a page that asks for a sign-in means that the login is lost."""

import asyncio
import dataclasses
from collections import Counter, defaultdict
from enum import Enum, auto

import msgspec

from pagetruth.browser.capturer import Captured, Capturer, Visit
from pagetruth.browser.login.reference_pages import (
    ReferencePage,
    ReferencePages,
    SiteLogin,
    login_of,
)
from pagetruth.browser.login.waiting import WaitingForLogin
from pagetruth.browser.signed_in import Hint, Result, SignedInVisits, has_given_login, has_login
from pagetruth.browser.tab.scripted import PageScript
from pagetruth.browser.tab.target import Stopwatch
from pagetruth.frontier import Lease
from pagetruth.net.credentials import Credentials
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.urls import parse_url

MAX_DOUBTS = 25
"""After this many pages in a row that ask for a sign-in, the site's others are not tried."""


class Verdict(Enum):
    WORKS = auto()
    LOST = auto()
    UNKNOWN = auto()


class LoginNeeded(DeferPage):
    """The page has been set aside until its login is renewed."""


class LoginChecker:
    """Captures pages. When one asks for a sign-in, a reference page is loaded to decide."""

    def __init__(
        self,
        capturer: Capturer,
        visits: SignedInVisits,
        references: ReferencePages,
        waiting: WaitingForLogin,
    ) -> None:
        self._capturer = capturer
        self._visits = visits
        self._references = references
        self._waiting = waiting
        self._deciding = defaultdict[SiteLogin, asyncio.Lock](asyncio.Lock)
        self._doubts = Counter[SiteLogin]()
        self._homes_tried: set[SiteLogin] = set()

    async def capture(self, visit: Visit, lease: Lease) -> Captured:
        """Raises PageError or DeferPage. After LoginNeeded the page waits for another run."""
        if not (visit.script or has_login(visit)):
            return await self._capturer.capture(visit)
        if await self._waiting.holds_back(lease):
            raise LoginNeeded
        script = visit.script or PageScript()
        sign_ins = _sign_ins(visit)
        login, result = login_of(lease), await self._visits.visit(visit)
        if not has_login(visit):
            return result.captured()
        if result.demand or result.hint:
            await self._decide(visit, lease, result, sign_ins)
        captured = result.captured()
        if script.context and script.signs_in == "after":
            self._waiting.renew(login.site)
            self._doubts.clear()
        del self._doubts[login]
        if not script.after:
            self._references.add(
                login, ReferencePage(visit.url, result.offers_sign_out, result.hint)
            )
        return captured

    async def _decide(self, visit: Visit, lease: Lease, result: Result, sign_ins: int) -> None:
        login = login_of(lease)
        async with self._deciding[login]:
            is_known = self._waiting.is_lost(login)
            verdict = Verdict.LOST if is_known else await self._verdict(visit, login, result)
            if _sign_ins(visit) > sign_ins:
                raise DeferPage  # another page signed in after this one began
            if verdict is Verdict.WORKS or (verdict is Verdict.UNKNOWN and not result.demand):
                return
            self._doubts[login] += 1
            is_lost = verdict is Verdict.LOST or self._doubts[login] >= MAX_DOUBTS
            if verdict is Verdict.LOST:
                self._visits.start_afresh(visit)
            sign = result.demand or "and a page that worked before are now refused"
            await self._waiting.add(lease, sign, is_lost, not has_given_login(visit))
        raise LoginNeeded

    async def _verdict(self, visit: Visit, login: SiteLogin, result: Result) -> Verdict:
        verdict = Verdict.UNKNOWN
        if visit.script and visit.script.signs_in == "after" and not has_given_login(visit):
            return verdict  # such steps fit only their own page, so no other can be tried
        for reference in await self._references.of(login, result.hint):
            now = await self._visits.visit(_probe(visit, reference.url))
            # A record does not say whether the page's scripts were refused all along.
            is_news = now.hint is not Hint.SCRIPT_REFUSED or not reference.is_from_index
            has_changed = now.hint and now.hint is result.hint and is_news
            if now.demand or has_changed or (reference.offers_sign_out and _is_anonymous(now)):
                verdict = Verdict.LOST
            elif await self._shows_login(visit, reference, now):
                return Verdict.WORKS
        if verdict is Verdict.UNKNOWN and result.demand and login not in self._homes_tried:
            home = ReferencePage(f"{parse_url(visit.url).origin}/", offers_sign_out=False)
            if await self._home_shows_login(visit, home):
                self._references.add(login, home)
                verdict = Verdict.WORKS
            self._homes_tried.add(login)
        return verdict

    async def _home_shows_login(self, visit: Visit, home: ReferencePage) -> bool:
        try:
            if visit.check_redirect:  # it has not passed robots.txt yet
                await visit.check_redirect(parse_url(home.url))
        except PageError:
            return False
        if home.url == visit.url:
            return False
        return await self._shows_login(
            visit, home, await self._visits.visit(_probe(visit, home.url))
        )

    async def _shows_login(self, visit: Visit, reference: ReferencePage, now: Result) -> bool:
        """A public page works whether the login does or not."""
        if not isinstance(now.outcome, Captured):
            return False
        if reference.needs_login is None:
            without = await self._visits.visit_anonymously(_probe(visit, reference.url))
            error = without.outcome if isinstance(without.outcome, PageError) else None
            if error and not without.demand and error.status not in {403, 404}:
                return False
            is_different = (without.hint, without.offers_sign_out) != (
                now.hint,
                now.offers_sign_out,
            )
            reference.needs_login = bool(error) or is_different
        return reference.needs_login


def _sign_ins(visit: Visit) -> int:
    """How often other pages' steps have signed in to its named context."""
    script = visit.script
    return script.context.sign_ins if script and script.context and not script.signs_in else 0


def _is_anonymous(result: Result) -> bool:
    return result.hint in {Hint.OFFERS_SIGN_IN, Hint.FORBIDDEN}


def _probe(visit: Visit, url: str) -> Visit:
    """Without the states, the page methods and the referrer, which are for the page itself."""
    key, script = visit.key, visit.script
    if script:
        script = dataclasses.replace(script, before=[], goto_options={}, after=[])
        if script.context and script.context.login and not has_given_login(visit):
            own = key.credentials or Credentials(parse_url(url).site)
            key = key._replace(credentials=msgspec.structs.replace(own, login=script.context.login))
    return dataclasses.replace(
        visit,
        url=url,
        key=key,
        referrer=None,
        script=script,
        keep_open=None,
        states=None,
        stopwatch=Stopwatch(),
    )
