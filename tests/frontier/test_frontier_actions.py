"""Links that act, in every kind of frontier."""

import dataclasses

from pagetruth.frontier import PageResult
from pagetruth.frontier.caps import ACTIONS_PER_SHAPE, ACTIONS_PER_SITE
from pagetruth.net.urls import parse_url
from pagetruth.net.urls.action_links import Action, ActionLink
from tests.frontier.common import PLAN, addresses


def acting(url, is_firm=True):
    return ActionLink.of(parse_url(url), Action("why", is_firm))


def visit(frontier, links):
    """Finish everything, and give each lease's page with why it would be skipped."""
    seen = []
    while leases := frontier.lease(1):
        entry = leases[0].entry
        seen.append((entry.address.key, entry.action))
        ending = PageResult("action_link" if entry.action else "fit")
        frontier.finish(leases[0], links.get(entry.address.key, []), 0.9, ending)
    return seen


def start(frontier, **changes):
    frontier.add(addresses("a.com"), dataclasses.replace(PLAN, **changes))


def test_they_leave_the_cap_to_pages(frontier):
    start(frontier, pages_per_site=1)
    seen = visit(frontier, {"a.com/": [acting("a.com/x"), *addresses("a.com/b", "a.com/c")]})
    assert seen == [("a.com/", None), ("a.com/x", "why"), ("a.com/b", "")]


def test_a_table_of_them_gets_few_entries(frontier):
    start(frontier)
    links = [acting(f"a.com/orders/{n}/delete") for n in range(500)] + [acting("a.com/logout")]
    assert len(visit(frontier, {"a.com/": links})) == 1 + ACTIONS_PER_SHAPE + 1


def test_a_site_gets_few_entries_for_them(frontier):
    start(frontier)
    links = [acting(f"a.com/{'x' * n}/delete") for n in range(1, 250)]
    assert len(visit(frontier, {"a.com/": links})) == 1 + ACTIONS_PER_SITE


def test_an_ordinary_link_elsewhere_frees_only_one_that_is_not_firm(frontier):
    start(frontier)
    links = {
        "a.com/": [acting("a.com/firm"), acting("a.com/soft", False), parse_url("a.com/b")],
        "a.com/b": addresses("a.com/firm", "a.com/soft"),
    }
    assert visit(frontier, links)[4:] == [("a.com/soft", "")]


def test_only_a_firm_one_holds_back_a_waiting_link(frontier):
    start(frontier)
    links = {
        "a.com/": addresses("a.com/b", "a.com/firm", "a.com/soft"),
        "a.com/b": [acting("a.com/firm"), acting("a.com/soft", False)],
    }
    assert visit(frontier, links)[2:] == [("a.com/firm", "why"), ("a.com/soft", "")]


def test_a_listed_url_is_not_held_back(frontier):
    frontier.add(addresses("a.com", "a.com/x"), PLAN)
    assert visit(frontier, {"a.com/": [acting("a.com/x")]})[1:] == [("a.com/x", None)]


def test_listing_a_skipped_link_queues_it_once_more(frontier):
    start(frontier)
    visit(frontier, {"a.com/": [acting("a.com/x")]})
    plan = dataclasses.replace(PLAN, max_depth=0)
    frontier.add(addresses("a.com/x"), plan)
    assert visit(frontier, {}) == [("a.com/x", None)]
    frontier.add(addresses("a.com/x"), plan)
    assert visit(frontier, {}) == []


def test_they_cost_the_host_no_delay(open_frontier, clock):
    frontier = open_frontier(delay=5)
    start(frontier)
    frontier.finish(frontier.lease(1)[0], [acting("a.com/x"), acting("a.com/y")], 0.9)
    clock.now += 5
    assert len(frontier.lease(5)) == 2
