import functools

import pytest

from pagetruth.frontier import Politeness
from pagetruth.frontier.redis import RedisFrontier
from pagetruth.frontier.sqlite import SqliteFrontier
from tests.frontier.common import Clock
from tests.support.redis import Redis


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="module", params=["sqlite", "redis"])
def new_place(request, tmp_path_factory):
    """Gives a function that makes an empty frontier, and gives the function that opens it."""
    if request.param == "sqlite":
        yield lambda: functools.partial(SqliteFrontier, tmp_path_factory.mktemp("f") / "frontier")
    else:
        with Redis(tmp_path_factory.mktemp("redis"), "--appendonly", "no") as server:
            yield lambda: server.empty() and functools.partial(RedisFrontier, server.uri)


@pytest.fixture
def open_frontier(new_place, clock):
    place = new_place()
    return lambda delay=0, pages_per_host=100: place(Politeness(delay, pages_per_host), clock)


@pytest.fixture
def frontier(open_frontier):
    return open_frontier()
