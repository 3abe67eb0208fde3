import functools
import itertools
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import msgspec

from pagetruth.frontier.base import (
    LEASE_SECONDS,
    URGENT_PRIORITY,
    Counts,
    Due,
    Entry,
    Lease,
    PageResult,
    Plan,
    Politeness,
    Rules,
    Worker,
)
from pagetruth.frontier.budget import Parent, Visit
from pagetruth.frontier.redis.connection import PREFIX, Connection
from pagetruth.frontier.redis.entries import StoredEntry, decode_stored, seed_entry, stored_link
from pagetruth.frontier.redis.shelf import RedisShelf
from pagetruth.frontier.reserve import Reserves
from pagetruth.frontier.tokens import is_of_dead_run, new_token
from pagetruth.net.urls import PageUrl, is_within, parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.states import StatePlan
from pagetruth.store.batch import batched

_BATCH = 500
"""Redis is blocked during a script call, so batches are kept small."""


class RedisFrontier:
    def __init__(
        self, uri: str, politeness: Politeness, clock: Callable[[], float] | None = None
    ) -> None:
        self._server = Connection(uri, clock)
        self._call, self._client = self._server.call, self._server.client
        self._politeness = politeness
        self._rules = functools.lru_cache(maxsize=64)(self._read_rules)

    @property
    def location(self) -> str:
        return self._server.location

    def recover(self) -> None:
        self._server.warn_unless_durable()
        for page, entry in self._entries(self._scan("leased")):
            if entry.token and is_of_dead_run(entry.token):
                self._call("give_back", page, entry.token, "waiting")
        while self._call("pack_earlier"):
            pass

    def add(self, addresses: Iterable[PageUrl], plan: Plan) -> None:
        entries = (
            (own.page, seed_entry(address, own.viewport, plan))
            for address in addresses
            for own in plan.ids_of(address)
        )
        if plan.rules.key:
            self._call("keep_rules", plan.rules.key, plan.rules.text)
        for batch in batched(entries, _BATCH):
            self._call("add", plan.viewports, batch)

    def add_urgent(
        self,
        address: PageUrl,
        viewport: str,
        stale_before: float = 0,
        states: StatePlan | None = None,
    ) -> None:
        self.add([address], Plan(0, 0, (viewport,), states=states))
        self._call(
            "add_urgent", CaptureId.of(address.key, viewport).page, URGENT_PRIORITY, stale_before
        )

    def lease(
        self, most: int, only_urgent: bool = False, preferred: Sequence[str] = ()
    ) -> list[Lease]:
        # Nobody can renew during an outage, so leases do not expire right after one.
        reaps = time.monotonic() - self._server.failed_at > LEASE_SECONDS * 2
        limits = (self._politeness.delay, self._politeness.pages_per_host)
        taken = self._call("lease", most, new_token(), *limits, only_urgent, reaps, preferred)
        return [self._lease_of(stored) for stored in map(decode_stored, taken)]

    def renew(self, leases: Iterable[Lease]) -> None:
        self._call("renew", [lease.proof for lease in leases])

    def take_turn(self, lease: Lease, delay: float) -> float:
        page = lease.entry.address
        return float(self._call("take_turn", page.host, page.site, lease.token, delay))

    def end_turn(self, lease: Lease, delay: float) -> None:
        self._call("end_turn", lease.entry.address.host, lease.token, delay)

    def claim(self, lease: Lease, final: PageUrl) -> bool:
        source, target = lease.entry.id, lease.entry.id_at(final)
        return source == target or bool(self._call("claim", source, target))

    def finish(
        self,
        lease: Lease,
        links: Sequence[PageUrl] = (),
        score: float = 0,
        ending: PageResult = PageResult(),
    ) -> None:
        def call(about: object, sent: object) -> Any:
            return self._call("finish", *lease.proof, about, score, *ending, links=sent)

        self._with_links(call, lease.entry.id, links, score, lease)

    def follow(self, page_id: str, links: Sequence[PageUrl], score: float) -> None:
        def call(about: object, sent: object) -> Any:
            return self._call("follow", page_id, about, score, links=sent)

        self._with_links(call, page_id, links, score)

    def postpone(self, lease: Lease) -> None:
        if self._call("give_back", *lease.proof, "postponed"):
            self._reserves().after_postponing(lease.entry)

    def resume_postponed(self) -> None:
        while self._call("resume_postponed"):
            pass

    def retry(self, lease: Lease, pause: float, crashed: bool = False) -> None:
        self._call("retry", *lease.proof, "crashes" if crashed else "failures", pause)

    def rest(self, lease: Lease, pause: float) -> None:
        self._call("rest", lease.entry.address.host, pause)

    def begin_storing(self, lease: Lease, record_key: str) -> bool:
        return bool(self._call("begin_storing", *lease.proof, record_key))

    def due(self, stale_before: float) -> Iterator[Due]:
        for page, entry in self._entries(self._scan("done", stale_before)):
            yield Due(page, entry.seed, entry.depth)
        for page, entry in self._finished(stale_before):
            yield Due(page, entry.seed, entry.depth)

    def entry(self, page_id: str) -> Entry | None:
        stored = self._stored(page_id)
        return self._lease_of(stored).entry if stored else None

    def requeue(self, page_ids: Iterable[str], stale_before: float | None = None) -> int:
        before = False if stale_before is None else stale_before
        return sum(self._call("requeue", ids, before) for ids in batched(page_ids, _BATCH))

    def forget(self, domain: str, page_ids: Iterable[str]) -> None:
        own, sites = set(page_ids), {domain}
        with self._server.explained():
            waiting = self._client.hscan_iter(f"{PREFIX}entries", count=_BATCH)
            unfinished = ((page, decode_stored(text)) for page, text in waiting if domain in text)
            for page, entry in itertools.chain(unfinished, self._finished(None, domain)):
                if is_within(parse_url(entry.url).hostname, domain):
                    own.add(page)
                    sites.add(entry.host)
            hosts = set(sites)
            caps = self._client.hscan_iter(f"{PREFIX}followed", f"*{domain}* *", _BATCH)
            sites |= {cap for cap, _ in caps if cap.partition(" ")[0] in sites}
            claims = self._client.hscan_iter(f"{PREFIX}redirects", count=_BATCH)
            targets = [target for target, source in claims if source in own]
        for ids in batched(own, _BATCH):
            self._call("remove", ids, [], [])
        self._call("remove", [], sites, targets)
        self._reserves().after_forgetting(domain, hosts)

    def release(self, lease: Lease) -> None:
        self._call("give_back", *lease.proof, "waiting")

    def state_of(self, page_id: str) -> str | None:
        return stored.state if (stored := self._stored(page_id)) else None

    def hold(self, duty: str, token: str, seconds: float = LEASE_SECONDS) -> bool:
        return bool(self._call("hold", duty, token, seconds))

    def check_in(self, worker: Worker, seconds: float = LEASE_SECONDS) -> None:
        self._call("check_in", worker, seconds)

    def workers(self) -> list[Worker]:
        found = (msgspec.json.decode(text, type=Worker) for text in self._call("workers"))
        return sorted(found, key=lambda worker: worker.name)

    def counts(self) -> Counts:
        flat = self._call("counts")
        return Counts(**dict(zip(flat[::2], map(int, flat[1::2]), strict=True)))

    def results(self) -> Counter[str]:
        with self._server.explained():
            found = self._client.hgetall(f"{PREFIX}results")
        return +Counter({result: int(count) for result, count in found.items()})

    def urgent(self) -> int:
        with self._server.explained():
            return int(self._client.scard(f"{PREFIX}urgent"))

    def close(self) -> None:
        self._client.close()

    def _lease_of(self, stored: StoredEntry) -> Lease:
        return Lease.stored(msgspec.structs.asdict(stored), self._rules(stored.rules))

    def _stored(self, page_id: str) -> StoredEntry | None:
        text = self._call("entry", page_id)
        return decode_stored(text) if text else None

    def _finished(
        self, before: float | None = None, text: str = ""
    ) -> Iterator[tuple[str, StoredEntry]]:
        """Scan the finished entries. Their ids are not stored, so they are recomputed."""
        bucket = 0
        while True:
            bucket, found = self._call(
                "scan_finished",
                bucket,
                before if before is not None and math.isfinite(before) else False,
                text,
            )
            for entry in map(decode_stored, found):
                plan = Plan(0, 0, (entry.viewport,), rules=self._rules(entry.rules))
                yield plan.ids_of(parse_url(entry.url))[0].page, entry
            if not bucket:
                return

    def _reserves(self, ending: Lease | None = None) -> Reserves:
        shelf = RedisShelf(self._server, ending.proof if ending else False)
        return Reserves(shelf, self._politeness.pages_per_host)

    def _with_links(
        self,
        call: Callable[..., Any],
        page: str,
        links: Sequence[PageUrl],
        score: float,
        ending: Lease | None = None,
    ) -> None:
        """Does what Lua cannot: filters links by scope, and revises the reserves.

        An answer that is a key of rules means that it must all be done again, with those rules.
        """
        rules = ending.entry.rules if ending else Rules()
        while True:
            about = {"rules": rules.key or "", "any": bool(links)}
            within = list(filter(rules.scope.holds, links))
            answer = call(about, [stored_link(link, rules) for link in within])
            if isinstance(answer, list):
                entry, is_new = decode_stored(answer[0]), [digit == "1" for digit in answer[1]]
                reach = entry.steps_left, entry.pages_per_site
                parent = Parent(page, *reach, entry.viewports, score)
                visit = Visit(parent, parse_url(entry.url), rules, within[: len(is_new)], is_new)
                self._reserves(ending).after_visit(visit)
                answer = ending and call(about | {"revised_for": reach}, [])
            if answer is None:
                return
            rules = self._rules(answer)

    def _read_rules(self, key: str | None) -> Rules:
        with self._server.explained():
            return Rules.from_text(key and self._client.hget(f"{PREFIX}rules", key))

    def _scan(self, key: str, below: float = math.inf) -> Iterator[str]:
        members = self._client.zscan_iter(PREFIX + key, count=_BATCH)
        return (member for member, score in members if score < below)

    def _entries(self, page_ids: Iterable[str]) -> Iterator[tuple[str, StoredEntry]]:
        with self._server.explained():
            for ids in batched(page_ids, _BATCH):
                texts = zip(ids, self._client.hmget(f"{PREFIX}entries", ids), strict=True)
                yield from ((page, decode_stored(text)) for page, text in texts if text)
