import shutil
from types import SimpleNamespace

import pytest

from pagetruth.store.dataset import Dataset
from tests.net.faults import in_turn
from tests.support.crawls import gaps
from tests.support.project import Project
from tests.support.web import Answer, Site, redirect, several_sites

TDM = "/.well-known/tdmrep.json"
OPTING = {
    "/meta": '<meta name=ROBOTS content="index, NoAI">',
    "/header": Answer("Hi", headers={"X-Robots-Tag": "noimageai"}),
    "/tdm-meta": "<meta name=tdm-reservation content=1>",
    "/tdm-header": Answer("Hi", headers={"TDM-Reservation": "1"}),
    "/reserved/page": "Hi",
    "/usage-header": Answer("Hi", headers={"Content-Usage": "train-ai=n"}),
    "/signalled": "Hi",
}


def text(content):
    return Answer(content, kind="text/plain")


def serve_redirected(site, seeds):
    site["/robots.txt"] = text("User-agent: *\nCrawl-delay: 2")
    site.answers |= {f"/{n}": "Hello" for n in range(len(seeds))}
    seeds[0]["/"] = f"<script>location = '{site.url('/0')}'</script>"
    for n, seed in enumerate(seeds[1:], 1):
        seed["/"] = redirect(site.url(f"/{n}"))


def serve_opting(site):
    site.answers |= OPTING | {"/others": Answer("Hi", headers={"X-Robots-Tag": "otherbot: noai"})}
    site["/robots.txt"] = text("User-agent: *\nContent-Signal: /signalled ai-train=no")
    site[TDM] = text('[{"location": "/reserved/*", "tdm-reservation": 1}]')
    return map(site.url, [*OPTING, "/others"])


@pytest.fixture(scope="module")
def waited(tmp_path_factory):
    """One crawl of hosts that each make it wait, and meanwhile of one that opts out."""
    project = Project(tmp_path_factory.mktemp("waiting"))
    names = [
        "delaying",
        "busy",
        "target",
        "down",
        "recovering",
        "cut",
        "slow",
        "opting",
        "late_tdm",
    ]
    with (
        several_sites(*names) as served,
        several_sites(*range(3)) as seeds,
        Site("127.0.0.2") as leaving,
    ):
        sites = SimpleNamespace(
            **served, seeds=list(seeds.values()), project=project, leaving=leaving
        )
        leaving["/"] = leaving["/waiting"] = "Hello"
        sites.delaying["/robots.txt"] = text("User-agent: *\nCrawl-delay: 4")
        sites.delaying.answers |= dict.fromkeys(["/1", "/2", "/3"], "Hello")
        # By then the slow host has had time to take every slot.
        sites.delaying["/2"] = lambda: sites.slow.closing.set() or "Hello"
        sites.slow.answers |= {f"/{n}": Answer(delay=600) for n in range(6)}
        sites.busy["/"] = in_turn(Answer(status=429, headers={"Retry-After": "6"}), "Hello")
        serve_redirected(sites.target, sites.seeds)
        sites.down["/robots.txt"] = Answer(status=500)
        sites.recovering["/robots.txt"] = in_turn(Answer(status=503), text(""))
        sites.recovering["/"] = "Hello"
        rules = "User-agent: *\nDisallow: /"
        half = Answer(rules[:14], headers={"Content-Length": len(rules), "Connection": "close"})
        sites.cut["/robots.txt"] = in_turn(half, text(rules))
        reserved = text('[{"location": "/", "tdm-reservation": 1}]')
        sites.late_tdm[TDM] = in_turn(Answer(status=503, headers={"Retry-After": "5"}), reserved)
        sites.late_tdm["/"] = "Hello"
        project.crawl(
            *(sites.down.url(f"/{n}") for n in range(9)),
            *(sites.slow.url(f"/{n}") for n in range(6)),
            *map(sites.delaying.url, ["/1", "/2", "/3"]),
            *(site.url() for site in [sites.busy, *sites.seeds, sites.recovering, sites.cut]),
            *serve_opting(sites.opting),
            sites.late_tdm.url(),
            leaving.url(),
            RETRY_TIMES=0,
            ALLOWED_NETWORKS="127.0.0.1",
            CONCURRENT_REQUESTS=5,
        )
        yield sites


def test_crawl_delay_is_honoured(waited):
    assert waited.project.reasons_of(waited.delaying) == dict.fromkeys(["/1", "/2", "/3"])
    assert min(gaps(waited.delaying, "/1", "/2", "/3")) >= 4


def test_retry_after_is_honoured(waited):
    assert waited.project.reasons_of(waited.busy) == {"/": None}
    assert min(gaps(waited.busy, "/")) >= 6


def test_a_hosts_delay_holds_for_pages_that_are_redirected_to_it(waited):
    assert list(map(waited.project.reasons_of, waited.seeds)) == [{"/": None}] * 3
    assert min(gaps(waited.target, *(f"/{n}" for n in range(3)))) >= 2


def test_an_unavailable_robots_txt_defers_its_host_a_few_times(waited):
    assert list(waited.project.reasons_of(waited.down).values()) == ["robots_unavailable"] * 9
    assert [path for path, _ in waited.down.log] == ["/robots.txt"] * 3
    assert waited.project.reasons_of(waited.recovering) == {"/": None}


def test_a_cut_robots_txt_is_fetched_again(waited):
    assert waited.project.reasons_of(waited.cut) == {"/": "robots_disallowed"}
    assert [path for path, _ in waited.cut.log] == ["/robots.txt"] * 2, "and no tdmrep.json"


def test_a_slow_host_does_not_hold_up_another(waited):
    assert list(waited.project.reasons_of(waited.slow).values()) == [None] * 6


def test_pages_that_opt_out_are_skipped_by_default(waited):
    assert waited.project.reasons_of(waited.opting) == dict.fromkeys(OPTING, "opted_out") | {
        "/others": None
    }


def test_pages_wait_for_a_tdmrep_json_that_is_unavailable(waited):
    assert waited.project.reasons_of(waited.late_tdm) == {"/": "opted_out"}


def rows_of(project):
    """By URL. It spares a process for each look at S3."""
    with Dataset.at(project.settings["STORE_URI"], project.settings.get("INDEX_URI")) as dataset:
        return {page.row.url: page.row for page in dataset.pages()}


def forget_and_allow_again(project, leaving):
    """Leaves one URL of it waiting."""
    before, asked = rows_of(project), len(leaving.log)
    shown = project.run("forget", "127.0.0.2")
    assert shown.returncode == 2
    assert leaving.url() in shown.stdout
    assert rows_of(project) == before

    assert project.run("forget", "127.0.0.2", "--yes").returncode == 0
    assert set(rows_of(project)) == set(before) - {leaving.url()}
    assert "has no file" in project.run("overlay", before[leaving.url()].record).stderr
    project.crawl(leaving.url())
    assert rows_of(project)[leaving.url()].reason == "forgotten"
    assert len(leaving.log) == asked

    project.crawl(leaving.url("/waiting"), max_time="0s")
    assert "can be crawled again" in project.run("forget", "127.0.0.2", "--undo").stdout
    assert "nothing was changed" in project.run("forget", "127.0.0.2", "--undo").stdout


@pytest.fixture(scope="module")
def allowed(waited, tmp_path_factory):
    """A copy of that store, crawled again without opt-outs and after a domain was forgotten."""
    project = Project(tmp_path_factory.mktemp("allowed"))
    shutil.copytree(waited.project.store, project.store)
    forget_and_allow_again(project, waited.leaving)
    project.run("requeue", "--reason", "opted_out")
    project.crawl(waited.leaving.url(), RESPECT_OPT_OUT=False)
    return project


def test_opt_outs_can_be_turned_off(waited, allowed):
    assert allowed.reasons_of(waited.opting) == dict.fromkeys([*OPTING, "/others"])


def test_a_forgotten_domain_is_kept_out_until_it_is_allowed_again(waited, allowed):
    assert allowed.reasons_of(waited.leaving) == {"/": None, "/waiting": None}


def test_a_domain_is_forgotten_on_aws(project, site, aws):
    project.settings |= {"STORE_URI": f"s3://{aws}", "INDEX_URI": f"dynamodb://{aws}"}
    project.run("provision")
    with Site("127.0.0.2") as leaving:
        site["/"] = leaving["/"] = leaving["/waiting"] = "Hello"
        project.crawl(site.url(), leaving.url())
        forget_and_allow_again(project, leaving)
        project.crawl(leaving.url())
    assert [row.outcome for row in rows_of(project).values()] == ["captured"] * 3
