"""One suite for every kind of frontier."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagetruth.frontier import Counts, PageResult, Plan, Politeness, Worker
from pagetruth.frontier.base import LEASE_SECONDS
from pagetruth.net.urls import parse_url
from pagetruth.records.ids import page_hash
from tests.frontier.common import PLAN, Clock, addresses


def keys(leases):
    return [lease.entry.address.key for lease in leases]


def drain(frontier, links):
    """Finish everything, giving each page its links, and return the pages in order."""
    seen = []
    while leases := frontier.lease(1):
        seen += keys(leases)
        frontier.finish(leases[0], addresses(*links.get(seen[-1], [])), 0.9)
    return seen


def test_a_page_is_queued_once(frontier):
    frontier.add(addresses("a.com", "https://A.com:443/#x", "a.com/?utm_source=y"), PLAN)
    assert drain(frontier, {"a.com/": ["a.com/"]}) == ["a.com/"]
    frontier.add(addresses("a.com"), PLAN)
    assert frontier.counts() == Counts(done=1)


def test_nothing_to_lease_is_not_finished(frontier):
    frontier.add(addresses("a.com"), PLAN)
    [lease] = frontier.lease(5)
    assert frontier.lease(5) == []
    assert not frontier.counts().finished
    frontier.finish(lease)
    assert frontier.counts().finished


def test_an_expired_lease_passes_to_another_and_its_holder_loses_its_say(open_frontier, clock):
    first, second = open_frontier(), open_frontier()
    first.add(addresses("a.com"), PLAN)
    [stale] = first.lease(1)
    clock.now += LEASE_SECONDS
    [fresh] = second.lease(1)
    first.finish(stale, addresses("a.com/x"), 1)
    first.release(stale)
    first.retry(stale, 0)
    assert fresh.entry == stale.entry
    assert fresh.failures == 0
    assert second.counts() == Counts(leased=1)


def test_a_renewed_lease_holds(frontier, clock):
    frontier.add(addresses("a.com"), PLAN)
    held = frontier.lease(1)
    for _ in range(3):
        clock.now += LEASE_SECONDS - 1
        frontier.renew(held)
        assert frontier.lease(1) == []


def test_a_retry_counts_and_waits_but_a_release_does_neither(frontier, clock):
    frontier.add(addresses("a.com"), PLAN)
    frontier.release(frontier.lease(1)[0])
    [lease] = frontier.lease(1)
    assert lease.failures == 0
    frontier.retry(lease, 5)
    assert frontier.lease(1) == []
    clock.now += 5
    assert frontier.lease(1)[0].failures == 1


def test_a_resting_host_does_not_hold_up_others(open_frontier, clock):
    frontier = open_frontier(delay=2)
    frontier.add(addresses("a.com/1", "a.com/2", "b.com/1"), PLAN)
    assert keys(frontier.lease(9)) == ["a.com/1", "b.com/1"]
    clock.now += 1.9
    assert frontier.lease(9) == []
    clock.now += 0.1
    assert keys(frontier.lease(9)) == ["a.com/2"]


def test_a_host_has_a_bounded_share_of_the_leases(open_frontier):
    frontier = open_frontier(pages_per_host=2)
    frontier.add(addresses(*(f"a.com/{n}" for n in range(5))), PLAN)
    leases = frontier.lease(9)
    assert len(leases) == 2
    frontier.finish(leases[0])
    assert len(frontier.lease(9)) == 1


def test_links_of_better_parents_go_first(frontier):
    frontier.add(addresses("a.com/poor", "a.com/good"), PLAN)
    poor, good = frontier.lease(2)
    frontier.finish(poor, addresses("a.com/from-poor"), 0.6)
    frontier.finish(good, addresses("a.com/from-good"), 0.9)
    assert drain(frontier, {}) == ["a.com/from-good", "a.com/from-poor"]


def test_less_visited_sites_go_first(frontier):
    frontier.add(addresses("a.com/1", "a.com/2", "a.com/3", "b.com/1", "b.com/2"), PLAN)
    assert drain(frontier, {}) == ["a.com/1", "b.com/1", "a.com/2", "b.com/2", "a.com/3"]


CHAIN = {"a.com/": ["a.com/1"], "a.com/1": ["a.com/2"], "a.com/2": ["a.com/3"]}


def test_depth_is_bounded_and_a_deeper_plan_goes_on_from_there(frontier):
    frontier.add(addresses("a.com"), Plan(1, 50, ("desktop",)))
    assert drain(frontier, CHAIN) == ["a.com/", "a.com/1"]
    frontier.add(addresses("a.com"), PLAN)
    assert drain(frontier, CHAIN) == ["a.com/", "a.com/1", "a.com/2"]


def test_the_cap_counts_followed_pages_across_hosts_and_not_listed_ones(frontier):
    links = {"a.com/": ["a.com/listed", "a.com/1", "www.a.com/2", "a.com/3"]}
    frontier.add(addresses("a.com", "a.com/listed"), Plan(2, 2, ("desktop",)))
    assert set(drain(frontier, links)) == {"a.com/", "a.com/listed", "a.com/1", "www.a.com/2"}
    frontier.add(addresses("a.com"), Plan(2, 3, ("desktop",)))
    assert drain(frontier, links) == ["a.com/", "a.com/3"]


def test_every_viewport_gets_the_same_pages(frontier):
    frontier.add(addresses("a.com"), Plan(1, 1, ("desktop", "mobile")))
    desktop, mobile = frontier.lease(2)
    frontier.finish(desktop, addresses("a.com/1", "a.com/2"), 1)
    frontier.finish(mobile, addresses("a.com/2"), 1)
    entries = [lease.entry for lease in frontier.lease(9)]
    assert [(e.address.key, e.viewport, e.depth, e.parent) for e in entries] == [
        ("a.com/1", "desktop", 1, "https://a.com/"),
        ("a.com/1", "mobile", 1, "https://a.com/"),
    ]


def test_the_end_of_a_redirect_belongs_to_one_entry(frontier):
    frontier.add(addresses("a.com", "a.com/old", "a.com/listed"), PLAN)
    first, second, _ = frontier.lease(3)
    home, listed = addresses("www.a.com", "a.com/listed")
    assert frontier.claim(first, home)
    assert frontier.claim(first, home)
    assert not frontier.claim(second, home)
    assert not frontier.claim(second, listed)
    frontier.finish(first, [home], 1)
    assert frontier.lease(1) == []


@pytest.mark.parametrize("was_captured", [False, True])
def test_a_listed_url_takes_the_place_of_the_waiting_link_that_it_redirects_to(
    frontier, was_captured
):
    frontier.add(addresses("a.com/#/posts"), PLAN)
    (home,) = addresses("a.com/#/home")
    frontier.finish(*frontier.lease(1), [home], 0.9)
    if was_captured:
        (link,) = frontier.lease(1)
        frontier.finish(link, ending=PageResult("fit", 1))
        frontier.requeue([link.entry.id])
    frontier.add(addresses("a.com"), PLAN)
    (listed,) = frontier.lease(1)
    assert frontier.claim(listed, home) != was_captured
    frontier.finish(listed, [home], 0.9)
    assert frontier.counts() == Counts(waiting=int(was_captured), done=2)


@given(st.lists(st.sampled_from(["lease", "finish", "release", "retry", "expire"]), max_size=40))
def test_whatever_happens_each_page_is_finished_once(new_place, steps):
    clock = Clock()
    frontier = new_place()(Politeness(0, 2), clock)
    listed = addresses("a.com/1", "a.com/2", "a.com/3", "b.com/1", "c.com/1")
    frontier.add(listed, PLAN)
    held, finished = [], []
    for step in [*steps, "expire"]:
        if step == "lease":
            held += frontier.lease(2)
        elif step == "expire":
            clock.now += LEASE_SECONDS
            held.clear()
        elif held and step == "finish":
            finished += keys(held[:1])
            frontier.finish(held.pop(0))
        elif held:
            frontier.retry(held.pop(), 1) if step == "retry" else frontier.release(held.pop())
    assert Counter(finished + drain(frontier, {})) == Counter(a.key for a in listed)
    assert frontier.counts() == Counts(done=5)
    frontier.close()


def test_visits_to_a_host_are_spaced_whenever_their_pages_get_ready(open_frontier, clock):
    frontier = open_frontier(delay=2)
    frontier.add(map(parse_url, ["a.test/1", "a.test/2"]), PLAN)
    (first,) = frontier.lease(9)
    clock.now += 5
    (second,) = frontier.lease(9)
    assert frontier.take_turn(first, 2) == 0
    clock.now += 3
    assert frontier.take_turn(second, 2) > 0, "the host has not answered yet"
    frontier.end_turn(first, 2)
    assert frontier.take_turn(second, 2) == 2
    clock.now += 2
    assert frontier.take_turn(second, 2) == 0


def test_the_end_of_a_turn_does_not_shorten_a_rest(open_frontier, clock):
    frontier = open_frontier(delay=1)
    frontier.add(addresses("a.test/1", "a.test/2"), PLAN)
    (first,) = frontier.lease(9)
    frontier.take_turn(first, 1)
    frontier.rest(first, 5)
    frontier.end_turn(first, 1)
    clock.now += 4
    assert frontier.lease(9) == []
    clock.now += 1
    assert keys(frontier.lease(9)) == ["a.test/2"]


def test_a_postponed_entry_waits_apart_until_it_is_resumed(frontier):
    frontier.add([parse_url("a.test")], PLAN)
    frontier.postpone(*frontier.lease(1))
    assert frontier.lease(1) == []
    assert frontier.counts() == Counts(postponed=1)
    frontier.resume_postponed()
    assert len(frontier.lease(1)) == 1


def test_a_restart_takes_back_a_dead_runs_leases_at_once(open_frontier, monkeypatch):
    frontier = open_frontier()
    frontier.add(map(parse_url, ["a.test/1", "a.test/2"]), PLAN)
    frontier.lease(1)
    with monkeypatch.context() as patch:
        patch.setattr("os.getpid", lambda: 2**30)
        (dead,) = frontier.lease(1)
    open_frontier().recover()
    assert [lease.entry for lease in frontier.lease(9)] == [dead.entry]
    assert not frontier.begin_storing(dead, "data/a.test/2.json")


def test_an_urgent_page_goes_first_whether_new_waiting_or_finished(frontier):
    frontier.add(addresses("a.com/done", "a.com/1", "a.com/2", "b.com/1"), PLAN)
    frontier.finish(*frontier.lease(1))
    assert frontier.lease(9, only_urgent=True) == []
    for address in addresses("a.com/2", "a.com/done", "c.com/new"):
        frontier.add_urgent(address, "desktop", 77)
    leases = frontier.lease(9, only_urgent=True)
    assert set(keys(leases)) == {"a.com/2", "a.com/done", "c.com/new"}
    assert frontier.urgent() == 3
    assert {lease.stale_before for lease in leases} == {77}
    assert frontier.state_of(leases[0].entry.id) == "leased"
    for lease in leases:
        frontier.finish(lease)
    assert frontier.urgent() == 0
    assert frontier.state_of("unknown") is None


@pytest.mark.parametrize(("result", "time"), [("robots_unavailable", 11), ("timeout", 0)])
def test_a_requeued_page_knows_when_robots_txt_refused_it(frontier, result, time):
    frontier.add(addresses("a.com"), PLAN)
    (lease,) = frontier.lease(1)
    frontier.finish(lease, ending=PageResult(result, 10.5))
    frontier.requeue([lease.entry.id])
    assert lease.refused_by == 0
    assert frontier.lease(1)[0].refused_by == time


def test_only_what_is_still_due_is_refreshed(frontier):
    frontier.add(addresses("a.com"), PLAN)
    for time, link in [(10, "a.com/1"), (30, "a.com/2"), (10, "a.com/3")]:
        frontier.finish(*frontier.lease(1), addresses(link), 1, PageResult("fit", time))
    due = sorted(frontier.due(20), key=lambda entry: entry.depth)
    assert [entry[1:] for entry in due] == [(None, 0), (page_hash("a.com/"), 2)]
    ids = [entry.id for entry in due]
    assert frontier.requeue(ids, 20) == 2
    assert frontier.results() == {"fit": 1}
    for lease in frontier.lease(9):
        assert lease.stale_before == 20
        frontier.finish(lease, ending=PageResult("timeout", 40))
    assert frontier.requeue(ids, 20) == 0, "a second machine's run would capture them again"
    assert frontier.results() == {"fit": 1, "timeout": 2}


def test_forgetting_removes_a_domain_in_every_state_and_frees_its_cap(frontier):
    plan = Plan(1, 1, ("desktop",))
    frontier.add(addresses("a.com", "www.a.com/x", "not-a.com"), plan)
    done, _ = frontier.lease(2)
    frontier.finish(done, addresses("a.com/1"), 1, PageResult("fit"))
    frontier.forget("a.com", [])
    assert frontier.counts() == Counts(waiting=1)
    assert frontier.results() == {}
    frontier.add(addresses("a.com"), plan)
    assert set(drain(frontier, {"a.com/": ["a.com/2"]})) == {"not-a.com/", "a.com/", "a.com/2"}


def test_trust_in_loopback_stays_on_its_host(frontier):
    frontier.add(addresses("http://localhost:1/"), Plan(1, 9, ("desktop",), trusts_loopback=True))
    frontier.finish(*frontier.lease(1), addresses("http://localhost:1/a", "http://localhost:2/"), 1)
    trust = {lease.entry.address.port: lease.entry.trusts_loopback for lease in frontier.lease(9)}
    assert trust == {1: True, 2: False}


def test_few_links_of_an_endless_pattern_are_followed(frontier):
    frontier.add(addresses("a.com"), PLAN)
    assert len(drain(frontier, {"a.com/": [f"a.com/calendar?day={n}" for n in range(9)]})) == 4


def test_a_duty_has_one_holder_until_it_lapses(frontier, clock):
    assert [frontier.hold("duty", token) for token in "aba"] == [True, False, True]
    clock.now += LEASE_SECONDS
    assert [frontier.hold("duty", token) for token in "ba"] == [True, False]


def test_workers_are_listed_until_they_leave_or_fall_silent(frontier, clock):
    for name in "abc":
        frontier.check_in(Worker(name, 2.5, 1))
    clock.now += LEASE_SECONDS - 1
    frontier.check_in(Worker("a", 3, 2))
    frontier.check_in(Worker("b"), 0)
    assert frontier.workers() == [Worker("a", 3, 2), Worker("c", 2.5, 1)]
    clock.now += 1
    assert frontier.workers() == [Worker("a", 3, 2)]


def test_a_preferred_host_goes_first_unless_it_rests_or_a_page_is_urgent(open_frontier, clock):
    frontier = open_frontier(delay=1)
    frontier.add(addresses("a.com/1", "a.com/2", "a.com/3", "b.com/1", "c.com/1"), PLAN)
    frontier.lease(1)
    assert keys(frontier.lease(1, preferred=["a.com", "gone.com"])) == ["b.com/1"]
    clock.now += 1
    frontier.add_urgent(*addresses("d.com"), "desktop")
    assert keys(frontier.lease(9, preferred=["a.com"])) == ["d.com/", "a.com/2", "c.com/1"]


def test_a_link_that_the_sites_cap_refuses_spends_nothing_of_its_patterns(frontier):
    days = {"a.com/": ["a.com/about", *(f"a.com/calendar?day={n}" for n in range(9))]}
    frontier.add(addresses("a.com"), Plan(1, 1, ("desktop",)))
    assert drain(frontier, days) == ["a.com/", "a.com/about"]
    frontier.add(addresses("a.com"), Plan(1, 50, ("desktop",)))
    assert len(drain(frontier, days)) == 1 + 3


def test_a_page_that_a_dead_worker_holds_becomes_urgent(frontier, clock):
    frontier.add(addresses("a.com"), PLAN)
    frontier.lease(1)
    frontier.add_urgent(*addresses("a.com"), "desktop")
    assert frontier.urgent() == 1
    clock.now += LEASE_SECONDS
    assert keys(frontier.lease(1, only_urgent=True)) == ["a.com/"]


def test_many_finished_entries_come_back_as_they_were(frontier):
    listed = addresses(*(f"https://www.s{n}.com/{'ü' * n}" for n in range(40)))
    frontier.add(listed, PLAN)
    before = {}
    while leases := frontier.lease(50):
        for lease in leases:
            entry = before[lease.entry.id] = lease.entry
            links = [
                entry.address._replace(rest=f"{entry.address.rest}/{n}?a=b{'~Z' * n}")
                for n in range(9)
            ]
            frontier.finish(lease, [] if entry.depth else links, 0.9, PageResult("fit", 10))
    assert frontier.requeue([due.id for due in frontier.due(20)], 20) == len(before) == 400
    assert {lease.entry.id: lease.entry for lease in frontier.lease(400)} == before


def test_setting_entries_aside_does_not_wait_for_the_hosts_delay(open_frontier):
    frontier = open_frontier(delay=60)
    frontier.add(addresses("a.test/1", "a.test/2"), PLAN)
    frontier.postpone(*frontier.lease(2))
    assert keys(frontier.lease(2)) == ["a.test/2"]
