"""A tdmrep.json that cannot be read."""

import asyncio
import time
from collections import Counter

import pytest

from pagetruth.net.client import HttpResponse
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.net.politeness import robots
from pagetruth.net.urls import parse_url
from pagetruth.records.outcomes import Reason
from tests.net.faults import in_turn

TDM = "/.well-known/tdmrep.json"
RESERVED = HttpResponse(200, [], b'[{"location": "/", "tdm-reservation": 1}]')
ABSENT, THROTTLED = HttpResponse(404, [], b""), HttpResponse(429, [], b"")
FAULTS = {
    "500": HttpResponse(500, [], b""),
    "503": HttpResponse(503, [], b""),
    "cut": HttpResponse(200, [], RESERVED.body[:9], is_whole=False),
    "reset": PageError(Reason.CONNECTION_ERROR),
    "stall": PageError(Reason.TIMEOUT),
}


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(robots, "_TDM_PAUSES", (0, 0))
    monkeypatch.setattr(robots, "DEFERRALS", (0, 0))


class Host:
    is_live = True

    def __init__(self, *tdm, unknown=ABSENT):
        self.answers = {"/robots.txt": in_turn(ABSENT), TDM: in_turn(*tdm)}
        self.unknown, self.hits, self.robots = unknown, Counter(), robots.Robots(self)

    async def get(self, file, policy):
        self.hits[file.rest] += 1
        answer = self.answers.get(file.rest, lambda: self.unknown)()
        if isinstance(answer, PageError):
            raise answer
        return answer

    def verdict(self, stale_before=0):
        try:
            asyncio.run(self.robots.check(None, parse_url("https://a.test/"), stale_before))
        except DeferPage:
            return "deferred"
        except PageError as error:
            return error.reason
        return "allowed"


def test_a_brief_fault_is_waited_out():
    assert Host(FAULTS["503"], FAULTS["cut"], RESERVED).verdict() == "opted_out"


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("later", "verdict"), [(RESERVED, "opted_out"), (ABSENT, "allowed")])
def test_pages_wait_until_the_file_is_read(fault, later, verdict):
    host = Host(FAULTS[fault])
    assert host.verdict() == "deferred"
    host.answers[TDM] = in_turn(later)
    assert host.verdict() == verdict


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_fails_the_pages(fault):
    host = Host(FAULTS[fault])
    assert [host.verdict() for _ in range(3)] == ["deferred", "deferred", "robots_unavailable"]


@pytest.mark.parametrize("answer", [*FAULTS.values(), HttpResponse(200, [], b"<h1>Not found")])
def test_a_site_that_answers_so_for_any_unknown_path_is_crawled(answer):
    assert Host(answer, unknown=answer).verdict() == "allowed"


def test_a_site_that_was_down_altogether_is_asked_again_before_its_next_page():
    host = Host(FAULTS["503"], unknown=FAULTS["503"])
    host.verdict()
    host.answers[TDM] = in_turn(RESERVED)
    assert host.verdict() == "opted_out"


@pytest.mark.parametrize(("fault", "requests"), [("500", 1), ("stall", 0)])
def test_such_a_site_costs_little_for_each_further_page(fault, requests):
    host = Host(FAULTS[fault], unknown=FAULTS[fault])
    host.verdict()
    host.hits.clear()
    host.verdict()
    assert host.hits.total() == requests


def test_throttling_is_no_sign_that_the_file_is_absent():
    assert Host(THROTTLED, unknown=THROTTLED).verdict() == "deferred"


@pytest.mark.parametrize("file", ["/robots.txt", TDM])
def test_a_requeued_page_has_a_failed_file_fetched_again(file):
    host = Host(ABSENT)
    host.answers[file] = in_turn(FAULTS["503"])
    assert [host.verdict() for _ in range(3)][-1] == "robots_unavailable"
    failed_at, hits = time.time(), host.hits[file]
    assert [host.verdict(failed_at) for _ in range(2)] == ["robots_unavailable"] * 2
    assert host.hits[file] == hits + 1, "once for all the pages that failed before"
    host.answers[file] = in_turn(ABSENT)
    assert host.verdict() == "robots_unavailable"
    assert host.verdict(time.time()) == "allowed"


def test_a_requeued_page_waits_as_long_as_the_host_has_asked():
    host, resting = Host(ABSENT), HttpResponse(503, [("retry-after", "600")], b"")
    host.answers["/robots.txt"] = in_turn(FAULTS["503"], FAULTS["503"], resting)
    assert [host.verdict() for _ in range(3)][-1] == "robots_unavailable"
    assert host.verdict(time.time()) == "deferred"
    assert host.hits["/robots.txt"] == 3
