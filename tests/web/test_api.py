import functools
import gzip
import http.client
import json

import jsonschema
import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from pagetruth.frontier import Plan, Politeness, open_frontier
from pagetruth.net.urls import parse_url
from pagetruth.seeds import SeedList
from pagetruth.web.api import MAX_BACKLOG
from pagetruth.web.dataset import ServedDataset
from pagetruth.web.server import MAX_UPLOAD_BYTES, create_app
from tests.seeds.files import NAN_WORKBOOK
from tests.support.project import Project
from tests.support.waiting import free_port, wait_until
from tests.support.web import Answer, Site, rich_page


@functools.cache
def description_at(origin):
    return requests.get(f"{origin}/api/openapi.json").json()


def ask(origin, method, path, template=None, **options):
    """Every answer is checked against the published description."""
    answer = requests.request(method, origin + path, **options)
    spec = description_at(origin)
    described = spec["paths"][template or path][method]["responses"][str(answer.status_code)]
    jsonschema.validate(answer.json(), spec | described["content"]["application/json"]["schema"])
    return answer.status_code, answer.json()


def capture(origin, **parameters):
    return ask(origin, "post", "/api/capture", params=parameters)


def frontier_of(project):
    return open_frontier(str(project.store / "frontier.sqlite"), Politeness(0, 3))


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("idle"))
    with project.serving(SERVE_WORKER=False) as origin:
        yield project, origin


def test_serve_alone_gives_a_capture_and_leaves_the_queue_alone(project, site):
    site["/?a=1&b=2"], site["/slow"] = rich_page("/link"), Answer("Hello", delay=1)
    frontier_of(project).add([parse_url(site.url("/queued"))], Plan(0, 0, ("desktop",)))
    with project.serving(ALLOWED_NETWORKS="127.0.0.1/32") as origin:
        status, found = capture(origin, url=site.url("/?a=1&b=2"))
        assert status == 200
        assert found["state"] == "captured"
        assert found["fit"] is True
        stored = (project.store / found["screenshot"]).read_bytes()
        assert requests.get(found["links"]["screenshot"]).content == stored
        assert requests.get(found["links"]["record"]).json()["url"] == site.url("/?a=1&b=2")
        assert capture(origin, url=found["url"]) == (200, found)
        assert capture(origin, url=found["url"], refresh="0s")[1]["record"] != found["record"]

        body = {"url": site.url("/slow"), "wait": 0, "viewport": "mobile"}
        status, job = ask(origin, "post", "/api/capture", json=body)
        poll = [origin, "get", f"/api/jobs/{job['job']}", "/api/jobs/{job_id}"]
        assert status == 202
        assert ask(*poll, params={"wait": 60})[1]["state"] == "captured"

        status, failure = capture(origin, url=site.url("/gone"))
        assert status == 422
        assert failure["reason"] == "http_error"
        assert ask(origin, "get", "/api/status")[1]["waiting"] == 1
        families = text_string_to_metric_families(requests.get(f"{origin}/metrics").text)
        gauges = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
        assert gauges["pagetruth_failed", "http_error"] == 1
        assert gauges["pagetruth_captured",] == 2
        assert "/failures?reason=http_error" in requests.get(f"{origin}/status").text
    assert site.hits("/?a=1&b=2") == 2
    assert site.hits("/link") == 0
    assert site.hits("/queued") == 0


def test_a_failed_refresh_does_not_hide_the_stored_capture(project, site):
    site["/"] = "Hello"
    with project.serving(ALLOWED_NETWORKS="127.0.0.1/32") as origin:
        first = capture(origin, url=site.url())
        site["/"] = Answer(status=404)
        assert capture(origin, url=site.url(), refresh="0s")[0] == 422
        assert capture(origin, url=site.url()) == first
        assert capture(origin, url=site.url(), refresh="1d") == first
    assert first[0] == 200
    assert site.hits("/") == 2


def test_a_requeued_url_is_not_refused_by_the_workers_old_robots_txt(project, site):
    site["/"], site["/robots.txt"] = (
        "Hello",
        Answer("User-agent: *\nDisallow: /", kind="text/plain"),
    )
    project.settings["ALLOWED_NETWORKS"] = "127.0.0.1/32"
    with project.serving(SERVE_WORKER=False) as origin, project.start_crawl(wait=True) as crawl:
        try:
            assert capture(origin, url=site.url())[1]["reason"] == "robots_disallowed"
            site["/robots.txt"] = Answer(status=404)
            assert "Queued 1 URL" in requests.post(f"{origin}/failures?reason=skipped").text
            wait_until(lambda: requests.get(f"{origin}/api/status").json()["captured"] == 1)
        finally:
            crawl.terminate()
    assert site.hits("/robots.txt") == 2


def test_an_uploaded_list_is_crawled_without_the_loopback_convenience(project, site):
    with Site("127.0.0.2") as allowed, project.serving(ALLOWED_NETWORKS="127.0.0.2/32") as origin:
        allowed["/"] = site["/"] = "Hello"
        files = {"file": f"url\n{site.url()}\n{allowed.url()}\nnonsense\n"}
        status, upload = ask(origin, "post", "/api/lists", files=files)
        wait_until(lambda: requests.get(f"{origin}/api/status").json()["done"] == 2)
        _, report = ask(origin, "get", f"/api/lists/{upload['list']}", "/api/lists/{name}")
    assert status == 202
    assert report["listed"] == 2
    assert report["rejected_lines"][0]["line"] == 4
    assert project.pages()[site.url()]["reason"] == "address_blocked"
    assert site.log == []


@pytest.mark.parametrize(
    ("parameters", "status", "words"),
    [
        ({}, 400, "Give ?url="),
        ({"url": "file:///etc/passwd"}, 400, "not http"),
        ({"url": "http://user:secret@a.test/"}, 400, "password"),
        ({"url": "a.test/" + "x" * 5000}, 400, "longer than"),
        ({"url": "a.test/?a=1", "b": "2"}, 400, "Percent-encode"),
        ({"url": "a.test", "wait": "nan"}, 400, "wait must be"),
        ({"url": "a.test", "viewport": "huge"}, 400, "viewport takes"),
        ({"url": "a.test", "refresh": "7"}, 400, "such as"),
        ({"url": "http://localhost:1/"}, 403, "ALLOWED_NETWORKS"),
        ({"url": "http://[::1]:1/"}, 403, "ALLOWED_NETWORKS"),
    ],
)
def test_bad_requests_are_refused_with_the_cause(idle, parameters, status, words):
    answer = capture(idle[1], **parameters)
    assert answer[0] == status
    assert words in answer[1]["error"]
    assert "secret" not in json.dumps(answer)


@pytest.mark.parametrize(
    "body",
    [
        {"json": {"viewport": "mobile", "states": ["scroll", "open"], "refresh": None}},
        {"data": '{"viewport": "mobile"}'},
        {"data": {"viewport": "mobile"}},
        {"files": {"viewport": (None, "mobile")}},
    ],
    ids=["json", "json without its type", "form", "multipart"],
)
def test_parameters_are_read_from_the_body_too(idle, body):
    project, origin = idle
    _, job = ask(origin, "post", "/api/capture", params={"url": "body.test", "wait": 0}, **body)
    frontier_of(project).forget("", [job["job"]])
    assert job["job"].endswith("-mobile")


@pytest.mark.parametrize(
    ("path", "sent", "words"),
    [
        ("capture?url=a.test", {"json": {"view": "mobile"}}, "no parameter 'view'"),
        ("capture?url=a.test", {"json": {"url": "b.test"}}, "url is given twice"),
        ("capture?url=a.test", {"json": ["mobile"]}, "Expected `object`"),
        ("capture?url=a.test", {"data": "mobile"}, "a JSON object or a form"),
        ("lists?depth=0", {"data": "a.test"}, "no parameter 'depth'"),
        ("lists", {"files": {"a": "a.test", "b": "b.test"}}, "one file"),
        ("lists", {"json": {"urls": ["a.test"]}}, "an array of URLs"),
        ("lists", {"json": [{"url": "a.test"}]}, "an array of URLs"),
    ],
)
def test_what_would_be_ignored_or_misread_is_refused(idle, path, sent, words):
    answer = requests.post(f"{idle[1]}/api/{path}", **sent)
    assert answer.status_code == 400
    assert words in answer.json()["error"]


def test_a_json_array_is_a_list_of_urls(idle):
    project, origin = idle
    urls = ["https://a.test/?q=1,2", "https://b.test/"]
    _, upload = ask(origin, "post", "/api/lists", json=urls)
    seeds = SeedList(str(project.store / "multi-site-csv" / upload["list"]))
    assert [seed.url for seed in seeds] == urls


def test_the_backlog_is_bounded_and_bad_lists_and_jobs_are_refused(idle):
    project, origin = idle
    assert ask(origin, "post", "/api/lists", data=b"%PDF")[0] == 400
    assert ask(origin, "get", "/api/jobs/a-b-c", "/api/jobs/{job_id}")[0] == 404
    frontier = frontier_of(project)
    for n in range(MAX_BACKLOG - 1):
        frontier.add_urgent(parse_url(f"a.test/{n}"), "desktop")
    assert [capture(origin, url=url, wait=0)[0] for url in ("b.test", "c.test")] == [202, 429]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("post", "/api/lists", NAN_WORKBOOK, 400, "NaN"),
        ("post", "/api/lists", gzip.compress(b"a.com" + b",a" * 20_000), 400, "16,384 cells"),
        ("post", "/api/queue", b'{"a":' + b"[" * 100_000, 400, "recursion"),
        ("post", "/api/queue", b" " * 5_000_001, 413, "exceeds"),
        ("get", "/api", None, 404, "not found"),
        ("put", "/api/lists", None, 405, "not allowed"),
    ],
    ids=["nan", "wide", "deep", "long", "404", "405"],
)
def test_errors_are_json(idle, method, path, body, status, words):
    headers = {"Content-Type": "application/json"}
    answer = requests.request(method, idle[1] + path, data=body, headers=headers)
    assert answer.status_code == status
    assert words in answer.json()["error"]
    assert ("Allow" in answer.headers) == (status == 405)


@pytest.mark.parametrize(("length", "status"), [(MAX_UPLOAD_BYTES + 1, 413), ("many", 400)])
def test_so_are_those_that_never_reach_the_app(idle, length, status):
    connection = http.client.HTTPConnection(idle[1].removeprefix("http://"))
    connection.request("POST", "/api/lists", headers={"Content-Length": str(length)})
    with connection.getresponse() as answer:
        assert answer.status == status
        assert list(json.load(answer)) == ["error"]


def test_so_is_a_fault_in_the_server(catalogue_of):
    app = create_app(dataset := ServedDataset(None, catalogue_of()))
    dataset.search_index = None
    answer = app.test_client().post("/api/queue", json={})
    assert answer.status_code == 500
    assert list(answer.json) == ["error"]


def test_the_description_is_valid(idle):
    import openapi_spec_validator

    openapi_spec_validator.validate(requests.get(f"{idle[1]}/api/openapi.json").json())


def test_captures_can_be_reviewed_while_the_frontier_is_down(project):
    with project.serving(FRONTIER_URI=f"redis://127.0.0.1:{free_port()}/0") as origin:
        assert requests.get(origin).status_code == 200
        assert requests.get(f"{origin}/api/status").status_code == 503
