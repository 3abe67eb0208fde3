"""Whatever is asked of them, in whatever order, SQLite and Redis answer alike."""

import dataclasses
import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from pagetruth.frontier import PageResult, Plan, Politeness, Rules
from pagetruth.frontier.redis import RedisFrontier
from pagetruth.frontier.sqlite import SqliteFrontier
from pagetruth.net.urls import Seed, parse_url
from pagetruth.net.urls.scope import Scope
from pagetruth.records.record import Profile
from pagetruth.records.states import StateKind, StatePlan
from tests.frontier.common import Clock
from tests.support.redis import Redis

# One host a site. The two refresh a host's rank at different moments, so a site's hosts may come
# in another order. test_frontier.py checks what such hosts share, on both.
URLS = [*map(parse_url, ["a.com/", "a.com/1", "www.d.com/2", "b.com/", "b.com/1"])]
LINKS = [*URLS, *(parse_url(f"a.com/calendar?day={n}") for n in range(4))]
RULES = [Rules(), Rules(Scope(deny=("/1",))), Rules(profile=Profile("0123456789", "de"))]
IDS = [
    own.page
    for url in LINKS
    for rules in RULES[1:]
    for own in Plan(0, 0, ("desktop", "mobile"), rules=rules).ids_of(url)
]

urls = st.sampled_from(URLS)
links = st.lists(st.sampled_from(LINKS), max_size=5)
seeds = st.builds(Seed.of, urls, st.sampled_from([None, {"rank": "1"}, {"rank": "2"}]))
state_plans = st.sampled_from([None, None, StatePlan(()), StatePlan(tuple(StateKind))])
plans = st.builds(
    Plan,
    st.integers(0, 2),
    st.sampled_from([1, 4]),
    st.sampled_from([("desktop",), ("desktop", "mobile")]),
    st.booleans(),
    st.sampled_from(RULES),
    state_plans,
)
times = st.sampled_from([0, 10, 30])
pauses = st.sampled_from([0, 2])
scores = st.sampled_from([0.5, 0.75])


class Twins(RuleBasedStateMachine):
    leases = Bundle("leases")

    def __init__(self, server, path):
        super().__init__()
        self.server, self.path, self.clock, self.frontiers = server, path, Clock(), []

    def both(self, name, *arguments, leases=None, as_=lambda answer: answer):
        answers = [
            getattr(frontier, name)(*[leases[n]] if leases else [], *arguments)
            for n, frontier in enumerate(self.frontiers)
        ]
        assert as_(answers[0]) == as_(answers[1]), name
        return answers

    @initialize(delay=pauses, pages_per_host=st.sampled_from([1, 9]), first=plans)
    def open(self, delay, pages_per_host, first):
        self.server.empty()
        politeness = Politeness(delay, pages_per_host)
        self.frontiers = [
            SqliteFrontier(self.path, politeness, self.clock),
            RedisFrontier(self.server.uri, politeness, self.clock),
        ]
        self.add(URLS[::3], first)

    @rule(pages=st.lists(seeds, max_size=3), plan=plans)
    def add(self, pages, plan):
        self.both("add", pages, plan)

    @rule(page=urls, stale_before=times, states=state_plans)
    def add_urgent(self, page, stale_before, states):
        self.both("add_urgent", page, "desktop", stale_before, states)

    @rule(
        target=leases,
        most=st.integers(1, 4),
        only_urgent=st.sampled_from([False, False, True]),
        preferred=st.sampled_from([[], ["b.com"]]),
    )
    def lease(self, most, only_urgent, preferred):
        def without_tokens(leases):
            return [
                dataclasses.replace(lease, token="", writer=bool(lease.writer)) for lease in leases
            ]

        return multiple(
            *zip(*self.both("lease", most, only_urgent, preferred, as_=without_tokens), strict=True)
        )

    @rule(pair=leases, links=links, score=scores, time=times)
    def finish(self, pair, links, score, time):
        self.both(
            "finish", links, score, PageResult("fit" if links else "unfit", time), leases=pair
        )

    @rule(pair=leases, name=st.sampled_from(["release", "postpone"]))
    def give_back(self, pair, name):
        self.both(name, leases=pair)

    @rule(pair=leases, pause=pauses, crashed=st.booleans())
    def retry(self, pair, pause, crashed):
        self.both("retry", pause, crashed, leases=pair)

    @rule(pair=leases, name=st.sampled_from(["take_turn", "end_turn", "rest"]), seconds=pauses)
    def pace(self, pair, name, seconds):
        self.both(name, seconds, leases=pair)

    @rule(pair=leases, final=st.sampled_from(LINKS))
    def claim(self, pair, final):
        self.both("claim", final, leases=pair)

    @rule(pair=leases)
    def keep(self, pair):
        self.both("begin_storing", "data/key", leases=pair)
        self.both("renew", leases=[[lease] for lease in pair])

    @rule(pair=leases, links=links, score=scores)
    def follow(self, pair, links, score):
        self.both("entry", pair[0].entry.id)
        self.both("state_of", pair[0].entry.id)
        self.both("follow", pair[0].entry.id, links, score)

    @rule(stale_before=st.none() | times)
    def requeue(self, stale_before):
        self.both("due", stale_before or 0, as_=sorted)
        self.both("requeue", IDS, stale_before)

    @rule(
        domain=st.sampled_from(["a.com", "www.a.com", "c.com", "d.com"]),
        ids=st.lists(st.sampled_from(IDS[:20]), max_size=2),
    )
    def forget(self, domain, ids):
        self.both("forget", domain, ids)

    @rule()
    def resume_postponed(self):
        self.both("resume_postponed")

    @rule(seconds=st.sampled_from([1, 2, 15]))
    def wait(self, seconds):
        self.clock.now += seconds

    @invariant()
    def counters_agree(self):
        for name in ("counts", "results", "urgent"):
            self.both(name)

    def teardown(self):
        for frontier in self.frontiers:
            frontier.close()


@pytest.fixture
def twins(tmp_path):
    paths = (tmp_path / f"{n}.sqlite" for n in itertools.count())
    with Redis(tmp_path, "--appendonly", "no") as server:
        yield lambda: Twins(server, next(paths))


def test_they_answer_alike(twins):
    run_state_machine_as_test(twins, settings=settings(max_examples=100, stateful_step_count=50))


def test_where_they_once_differed(twins):
    machine = twins()
    machine.open(0, 9, Plan(0, 0, ("desktop",)))
    first, second = machine.lease(2, False, [])
    machine.retry(first, 0, False)
    machine.finish(second, [], 0.5, 10)
    (first,) = machine.lease(1, False, [])
    machine.give_back(first, "postpone")
    machine.add_urgent(URLS[0], 0, None)
    (first,) = machine.lease(1, True, [])
    assert first[0].failures == 1
    assert machine.both("requeue", IDS, 0) == [0, 0]
    machine.forget("a.com", [])
    assert machine.both("claim", URLS[1], leases=first) == [False, False]
    machine.teardown()
