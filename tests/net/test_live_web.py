"""Every site that a browser can open is captured, and its robots.txt is still obeyed."""

import json
import subprocess
import sys

import pytest

from tests.net.live_web import ROBOTS, SERVFAIL
from tests.support.web import ROOT

pytestmark = pytest.mark.crawl


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    command = [sys.executable, "-m", "tests.net.live_web", tmp_path_factory.mktemp("web")]
    done = subprocess.run(["unshare", "-rnm", *command], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", ROBOTS)
def test_an_awkward_site_is_reached_and_obeyed(web, name):
    origin = f"http://{name}" if name == "http-only.test" else f"https://{name}"
    own = {
        url: outcome for url, outcome in web["outcomes"].items() if name.removeprefix("www.") in url
    }
    assert (
        own.items() >= {f"{origin}/": "captured", f"{origin}/private": "robots_disallowed"}.items()
    )


def test_broken_names_are_no_dead_network(web):
    assert [web["outcomes"][f"https://{name}/"] for name in [*SERVFAIL, "nowhere.test"]] == [
        "dns_error"
    ] * 13
    assert "seems to be down" not in web["first_log"]


def test_a_mute_host_costs_one_deadline(web):
    assert web["outcomes"]["https://mute.test/"] == "timeout"
    assert web["heard"]["mute.test"] <= 3, "our client's try, and the browser's with its spare"


def test_a_page_full_of_silent_names_is_captured(web):
    assert web["outcomes"]["https://plain.test/silent-names"] == "captured"


def test_a_service_worker_says_what_the_page_does(web):
    for path in ("/sw.js", "/from-worker"):
        head = web["heard"][f"plain.test{path}"].lower()
        assert "headless" not in head
        assert "pagetruth/" in head
        assert "accept-language: en-us" in head
