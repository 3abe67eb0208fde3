"""Pacing and repeating a page's requests to hosts that have lately failed."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator

import pybase64

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.interception import Interceptors, Pattern, Paused
from pagetruth.browser.tab.loading import Loading
from pagetruth.browser.tab.parts import DATA, REFUSALS, Part, Parts, origin_of
from pagetruth.net.failures import AttemptError, PageError, is_transient, retry_after
from pagetruth.net.limits import LONGEST_REST, HostLimit, HostLimits
from pagetruth.records.outcomes import Reason

_RETRIES, _RETRIES_IF_REFUSED = 2, 4
_FIRST_PAUSE = 0.25
_RESTS_IN_A_ROW = 4
"""After this many refusals in a row for one resource type, a page gives up on the host."""
_CHECKED_DIGITS = 7
"""A body is checked for truncation if its Content-Length has at most this many digits."""
_LOST_KEPT = 100
_FINAL_ERRORS = {"Aborted", "AccessDenied", "BlockedByClient", "BlockedByResponse"}


class ReloadError(AttemptError):
    """The page lacks parts that were not retried, and would be on a reload."""


class Retrier:
    """For one page. Requests to other hosts are not paused, and so cost nothing here."""

    def __init__(
        self,
        cdp: CDPSession,
        frame_id: str,
        interceptors: Interceptors,
        loading: Loading,
        parts: Parts,
        limits: HostLimits,
        on_failure: Callable[[Exception], None],
    ) -> None:
        self._cdp = cdp
        self._frame_id = frame_id
        self._interceptors = interceptors
        self._loading = loading
        self._parts = parts
        self._limits = limits
        self._on_failure = on_failure
        self._refusals = defaultdict[tuple[str, str], list[str]](list)
        """By host and kind, the URL that began each rest since the last answer."""
        self._hosts: set[str] = set()
        """The hosts of the parts that the page lacks."""
        self._reloads: int | None = None

    @property
    def rest(self) -> float:
        """The longest that one of the hosts which failed this page is still to be left alone."""
        limits = filter(None, map(self._limits.known.get, self._hosts))
        return max((limit.rest for limit in limits), default=0)

    @contextlib.contextmanager
    def active(self, reloads: int | None) -> Iterator[None]:
        """`reloads` is how many the page has had, or None if it must have none."""
        self._reloads, self._parts.on_refusal = reloads, self._refused
        remove = self._watch_hosts()
        try:
            with self._limits.telling(self._host_added):
                yield
        finally:
            remove()
            self._parts.on_refusal = None

    def expect_faults(self, url: str) -> None:
        if origin := origin_of(url):
            with self._limits.updating(origin.host):
                pass

    def stop_waiting(self, missing: list[Part]) -> None:
        """Raises ReloadError if a reload may bring the missing parts."""
        if any([self._note(part) for part in missing]) and self.rest <= LONGEST_REST:  # noqa: C419
            raise ReloadError
        self._reloads = None

    def _refused(self, part: Part) -> None:
        """The page is ended at once, before it asks for the rest."""
        if self._parts.is_needed(part) and self._note(part) and self.rest <= LONGEST_REST:
            self._on_failure(ReloadError())

    def _note(self, part: Part) -> bool:
        """Record that a needed part is missing. True if it is worth a reload."""
        if not (origin := part.origin):
            return False
        self._hosts.add(origin.host)
        is_news = origin.host not in self._limits.known
        with self._limits.updating(origin.host) as limit:
            if part.is_broken and part.reply.status and not limit.cuts_bodies:
                limit.cuts_bodies = is_news = True
            if part.reply.status in REFUSALS and not (part.is_noted or part.was_retried):
                limit.refused(part.reply.pause)
            if self._reloads and len(limit.lost) < _LOST_KEPT:
                limit.lost.add(part.first_url)
        part.is_noted = True
        if self._reloads == 0:
            return not (part.was_retried or part.first_url in limit.lost)
        return self._reloads == 1 and is_news

    def _watch_hosts(self) -> Callable[[], object]:
        urls = [f"*://{host}/*" for host in self._limits.known]
        patterns = [p for url in urls for p in (Pattern(url=url), Pattern("Response", url=url))]
        return self._interceptors.add(self._intercept, *patterns)

    def _host_added(self) -> None:
        self._watch_hosts()
        self._cdp.start(self._interceptors.enable())

    async def _intercept(self, paused: Paused) -> None:
        origin = origin_of(paused.url) if self._limits.known else None
        if not (origin and (limit := self._limits.known.get(origin.host))):
            return
        if paused.is_document and paused.event["frameId"] == self._frame_id:
            if not paused.is_response and not await self._has_turn(limit):
                paused.fail()
                detail = f"{origin.host} asked to be left alone for {limit.rest:.0f} s more"
                self._on_failure(PageError(Reason.HTTP_ERROR, detail, 429, pause=limit.rest))
        elif paused.is_response:
            await self._repeat_if_failed(paused, origin.host, limit)
        else:
            await self._pace(paused, origin.host, limit)

    async def _has_turn(self, limit: HostLimit, is_hopeless: Callable[[], bool] = bool) -> bool:
        with contextlib.suppress(TimeoutError):
            async with self._loading.holding():
                return await limit.take_turn(is_hopeless)
        return False

    async def _pace(self, paused: Paused, host: str, limit: HostLimit) -> None:
        part, refusals = self._part_of(paused), self._refusals[host, paused.event["resourceType"]]

        def is_hopeless() -> bool:
            return len(refusals) >= _RESTS_IN_A_ROW and len(set(refusals)) > 1

        if not await self._has_turn(limit, is_hopeless):
            paused.fail()
            if part:
                self._parts.give_up(part)

    async def _repeat_if_failed(self, paused: Paused, host: str, limit: HostLimit) -> None:
        part, status = self._part_of(paused), paused.event.get("responseStatusCode", 0)
        refusals = self._refusals[host, paused.event["resourceType"]]
        if not part or (part.kind in DATA and not self._parts.is_needed(part)):
            return
        if not await self._has_failed(paused, limit):
            limit.answered()
            refusals.clear()
            return
        if is_refused := status in REFUSALS:
            refusals += [] if limit.rest else [part.first_url]
            # One URL that is always refused says little about its host.
            guess = 2 ** (len(set(refusals)) - 1)
            pause = retry_after(status, dict(paused.response_headers)) or guess
            with self._limits.updating(host) as limit:
                limit.refused(pause, slows_down=not part.retries)
            part.is_noted = True
        if part.request["method"] != "GET" and status != 429:  # it may have been acted on
            return
        if part.retries >= (_RETRIES_IF_REFUSED if is_refused else _RETRIES):
            part.was_retried = True
            return
        with contextlib.suppress(TimeoutError):
            async with self._loading.holding():
                await asyncio.sleep(0 if is_refused else _FIRST_PAUSE * 2**part.retries)
        part.retries += 1
        paused.repeat()

    def _part_of(self, paused: Paused) -> Part | None:
        event = paused.event
        if "networkId" not in event or event["request"]["method"] == "OPTIONS":
            return None
        return self._parts.of(event["networkId"], event["request"], event["resourceType"])

    async def _has_failed(self, paused: Paused, limit: HostLimit) -> bool:
        event, headers = paused.event, dict(paused.response_headers)
        if error := event.get("responseErrorReason"):
            return error not in _FINAL_ERRORS
        length = headers.get("content-length", "")
        is_small = length.isdecimal() and len(length) <= _CHECKED_DIGITS
        is_plain = event["responseStatusCode"] == 200 and "content-encoding" not in headers
        is_plain &= event["request"]["method"] == "GET"
        if limit.cuts_bodies and is_small and is_plain and paused.body is None:
            with contextlib.suppress(DevToolsError):  # the page may give it up
                got = await self._cdp.send("Fetch.getResponseBody", requestId=event["requestId"])
                body = (
                    pybase64.b64decode(got["body"])
                    if got["base64Encoded"]
                    else got["body"].encode()
                )
                return len(body) < int(length)
        return is_transient(event["responseStatusCode"])
