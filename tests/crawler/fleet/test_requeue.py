"""`requeue` with a Redis frontier."""

import json

from tests.net.faults import picture
from tests.support.redis import Redis
from tests.support.web import Answer


def test_an_incomplete_capture_is_captured_again(project, site, tmp_path):
    site["/"], site["/lost.png"] = "<p>Hello<img src=/lost.png>", Answer("Broken", 500)
    with Redis(tmp_path) as redis:
        project.settings |= {"FRONTIER_URI": redis.uri, "SCORER_URI": "none"}
        project.crawl(site.url())
        site["/lost.png"] = picture()
        assert "Queued 1 of 1" in project.run("requeue", "--reason", "incomplete").stdout
        project.crawl()
    flags = [json.loads(path.read_text())["flags"] for path in project.record_paths()]
    assert sorted("incomplete" in own for own in flags) == [False, True]
