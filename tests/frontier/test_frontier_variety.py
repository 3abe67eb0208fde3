"""How every kind of frontier spends a site's cap."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from pagetruth.frontier import Counts, Plan, Rules
from pagetruth.frontier.base import LEASE_SECONDS
from pagetruth.frontier.redis.shelf import RedisShelf
from pagetruth.frontier.reserve import Reserves
from pagetruth.net.urls import parse_url
from pagetruth.net.urls.action_links import Action, ActionLink
from pagetruth.net.urls.scope import Scope
from pagetruth.records.record import Profile
from tests.frontier.common import addresses

TABS = 3
MOST_HELD, KEPT_BACK = 50, 30


def numbered(name, count=20):
    return [f"/{name}/{n}" for n in range(count)]


SITE = {
    "/": [*numbered("issues"), *numbered("users"), "/settings"],
    "/settings": ["/settings/account", "/"],
    "/settings/account": ["/settings/account/password"],
    **{path: [f"{path}/edit", *numbered("users")] for path in numbered("issues")},
}
KINDS = {"/issues/N", "/issues/N/edit", "/users/N", "/settings", "/settings/account"}
KINDS |= {"/settings/account/password"}


@pytest.fixture
def frontier(open_frontier, monkeypatch):
    monkeypatch.setattr("pagetruth.frontier.budget.MOST_HELD", MOST_HELD)
    monkeypatch.setattr("pagetruth.frontier.budget.KEPT_BACK", KEPT_BACK)
    return open_frontier(pages_per_host=TABS)


def start(frontier, cap, *viewports, url="a.com", **changes):
    frontier.add(addresses(url), replace(Plan(3, cap, viewports or ("desktop",)), **changes))


def end(frontier, lease, site=SITE):
    paths = site.get(lease.entry.address.rest, [])
    frontier.finish(lease, addresses(*(f"a.com{path}" for path in paths)), 0.9)


def crawl(frontier, site=SITE, next_to_end=-1):
    """With all tabs open, and the oldest page the slowest. Gives the links that were followed."""
    held, ended = [], []
    while held := held + frontier.lease(TABS):
        end(frontier, lease := held.pop(next_to_end), site)
        ended.append(lease.entry)
    return [entry for entry in ended if entry.depth]


def kinds(entries):
    def kind(path):
        return "/".join("N" if part.isdigit() else part for part in path.split("/"))

    return [kind(entry.address.rest) for entry in entries]


def test_one_of_each_template_at_every_depth_comes_before_a_second_of_any(frontier):
    start(frontier, len(KINDS))
    assert sorted(kinds(crawl(frontier))) == sorted(KINDS)


def test_the_rest_of_the_cap_is_spent_evenly(frontier):
    start(frontier, 24)
    counts = Counter(kinds(crawl(frontier)))
    assert counts.total() == 24
    assert counts["/issues/N"] in {7, 8}
    assert counts["/users/N"] in {7, 8}
    assert frontier.counts() == Counts(done=25)


def test_other_pages_come_before_other_orders_of_the_same(frontier):
    start(frontier, 3)
    site = {"/": ["/tags/1?sort=a", "/tags/1?sort=b", "/tags/1?page=2", "/tags/2?x=1", "/tags/3"]}
    paths = {entry.address.rest.partition("?")[0] for entry in crawl(frontier, site)}
    assert paths == {"/tags/1", "/tags/2", "/tags/3"}


def test_held_links_are_not_counted_as_waiting(frontier):
    start(frontier, 30)
    end(frontier, *frontier.lease(1))
    assert frontier.counts() == Counts(waiting=3, done=1)


def test_seconds_wait_for_the_other_listed_pages(frontier):
    start(frontier, 2)
    start(frontier, 2, url="a.com/help")
    first, second = frontier.lease(2)
    site = {"/": numbered("users"), "/help": ["/faq"]}
    end(frontier, first, site)
    end(frontier, second, site)
    assert kinds(crawl(frontier, site)) == ["/faq", "/users/N"]


def test_seconds_keep_all_tabs_busy(frontier):
    start(frontier, 20)
    for _ in range(2):
        end(frontier, *frontier.lease(TABS), {"/": numbered("users")})
    held = frontier.lease(TABS)
    for _ in range(16):
        end(frontier, held.pop(0))
        held += frontier.lease(TABS)
        assert len(held) == TABS


def test_a_large_cap_loses_no_link_and_still_takes_new_templates_first(frontier):
    start(frontier, 1000)
    site = SITE | {"/": [*numbered("users", 2 * MOST_HELD), "/issues/0", "/settings"]}
    found = kinds(crawl(frontier, site, 0))
    assert len(found) == 2 * MOST_HELD + 5
    assert set(found[:15]) == KINDS


def test_a_reserve_is_bounded_and_goes_when_the_cap_is_spent(frontier, monkeypatch):
    sizes, revise = [], Reserves._revise

    def measuring(self, site, *rest):
        revise(self, site, *rest)
        sizes.append(len(self.shelf.read(site, [], [], 1).stored.text))

    monkeypatch.setattr(Reserves, "_revise", measuring)
    rng = random.Random(0)
    start(frontier, 5)
    crawl(frontier, {"/": [f"/users/{rng.getrandbits(96)}" for _ in range(500)]})
    assert 0 < max(sizes) < 40 * MOST_HELD
    assert sizes[-1] == 0


def test_a_cap_above_what_is_kept_back_is_met_exactly(frontier):
    start(frontier, KEPT_BACK + 5)
    assert len(crawl(frontier, {"/": numbered("users", 2 * MOST_HELD)})) == KEPT_BACK + 5


def test_raising_the_cap_goes_on_with_the_missing_templates(frontier):
    start(frontier, 2)
    first = crawl(frontier)
    start(frontier, len(KINDS))
    assert sorted(kinds({*first, *crawl(frontier)})) == sorted(KINDS)


def test_a_held_link_gets_the_shortest_way_to_it(frontier):
    start(frontier, 9)
    start(frontier, 9, url="a.com/help")
    first, slow = frontier.lease(2)
    site = {"/": ["/users/1"], "/users/1": ["/users/2"], "/help": ["/users/2"]}
    end(frontier, first, site)
    end(frontier, *frontier.lease(1), site)
    end(frontier, slow, site)
    assert [(entry.depth, entry.parent) for entry in crawl(frontier, site)] == [
        (1, "https://a.com/help")
    ]


def test_a_held_link_that_turns_out_to_act_is_not_fetched(frontier):
    """Even when there is no room to list it as skipped."""
    start(frontier, 30)
    end(frontier, *frontier.lease(1), {"/": numbered("users")})
    acting = [ActionLink.of(parse_url(f"a.com{p}"), Action("why")) for p in numbered("users")]
    frontier.finish(*frontier.lease(1), acting, 0.9)
    assert {entry.action for entry in crawl(frontier)} == {"why"}


def test_a_held_link_that_a_redirect_has_claimed_leaves_its_place_to_another(frontier):
    start(frontier, 2)
    end(frontier, *frontier.lease(1), {"/": numbered("users", 3)})
    (lease,) = frontier.lease(1)
    frontier.claim(lease, parse_url("a.com/users/1"))
    frontier.finish(lease)
    assert [entry.address.rest for entry in crawl(frontier)] == ["/users/2"]


def test_narrower_patterns_apply_to_held_links(frontier):
    start(frontier, 30)
    end(frontier, *frontier.lease(1), {"/": numbered("users")})
    start(frontier, 30, rules=Rules(Scope(deny=("users",))))
    assert len(crawl(frontier, {"/": numbered("users")})) == 1


def test_a_lost_login_leaves_most_of_the_cap_for_later(frontier):
    start(frontier, 30)
    end(frontier, *frontier.lease(1))
    while leases := frontier.lease(1):
        frontier.postpone(*leases)
    assert frontier.counts().postponed < 15
    frontier.resume_postponed()
    assert len(crawl(frontier)) == 30


def test_a_postponed_page_of_another_profile_holds_nothing_up(frontier):
    start(frontier, 9)
    start(frontier, 9, rules=Rules(profile=Profile("0123456789", login=True)))
    own, other = frontier.lease(2)
    end(frontier, own, {"/": numbered("users")})
    end(frontier, *frontier.lease(1))
    frontier.postpone(other)
    assert len(crawl(frontier)) == 8


def test_forgetting_a_host_drops_its_held_links_and_lets_the_others_go_on(frontier):
    start(frontier, 30)
    links = addresses(*(f"shop.a.com{path}" for path in numbered("users")), "a.com/", "a.com/1")
    frontier.finish(*frontier.lease(1), [*links, parse_url("a.com/2")], 0.9)
    end(frontier, *frontier.lease(1, preferred=["a.com"]))
    frontier.forget("shop.a.com", [])
    assert [entry.address.key for entry in crawl(frontier)] == ["a.com/2"]


def test_workers_at_once_spend_the_cap_exactly_and_alike_on_every_viewport(open_frontier):
    def work(own):
        ended = []
        while not own.counts().finished:
            for lease in own.lease(1):
                end(own, lease)
                ended.append(lease.entry)
        return ended

    workers = [open_frontier(pages_per_host=4) for _ in range(4)]
    start(workers[0], 12, "desktop", "mobile")
    with ThreadPoolExecutor(4) as threads:
        entries = [e for ended in threads.map(work, workers) for e in ended if e.depth]
    assert list(Counter(entry.address for entry in entries).values()) == [2] * 12
    assert set(kinds(entries)) == KINDS


@pytest.mark.parametrize("new_place", ["redis"], indirect=True)
class TestBetweenTheStepsOfAnEnding:
    def test_a_worker_dies(self, frontier, clock, monkeypatch):
        def write_and_die(*arguments):
            write(*arguments)
            raise KeyboardInterrupt

        write = RedisShelf.write
        start(frontier, 12)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(RedisShelf, "write", write_and_die)
            crawl(frontier)
        clock.now += LEASE_SECONDS
        found = kinds(crawl(frontier))
        assert len(found) == 12
        assert set(found) == KINDS

    @pytest.mark.parametrize("step", ["read", "write"])
    def test_the_only_other_page_ends(self, frontier, monkeypatch, step):
        def interrupted(*arguments):
            monkeypatch.undo()
            answer = getattr(RedisShelf, step)(*arguments)
            frontier.finish(other)
            return answer

        start(frontier, 9)
        end(frontier, *frontier.lease(1), {"/": ["/settings", *numbered("users")]})
        own, other = frontier.lease(2)
        monkeypatch.setattr(RedisShelf, step, interrupted)
        frontier.finish(own)
        assert len(crawl(frontier)) == 7
