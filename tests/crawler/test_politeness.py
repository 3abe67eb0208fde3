import contextlib
import itertools

import pytest

from tests.support.web import Answer, Site, redirect, rich_page


def text(content):
    return Answer(content, kind="text/plain")


def gaps(site, *paths):
    times = [time for path, time in site.log if path in paths]
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def test_crawl_delay_and_retry_after_are_honoured(project, site, other_site):
    site["/robots.txt"] = text("User-agent: *\nCrawl-delay: 4")
    site["/1"] = site["/2"] = site["/3"] = "Hello"
    answers = iter([Answer(status=429, headers={"Retry-After": "6"})])
    other_site["/"] = lambda: next(answers, "Hello")
    project.crawl(*map(site.url, ["/1", "/2", "/3"]), other_site.url(), RETRY_TIMES=0)
    assert [page["outcome"] for page in project.rows()] == ["captured"] * 4
    assert min(gaps(site, "/1", "/2", "/3")) >= 4
    assert min(gaps(other_site, "/")) >= 6


def test_a_hosts_delay_holds_for_pages_that_are_redirected_to_it(project, site):
    site["/robots.txt"] = text("User-agent: *\nCrawl-delay: 2")
    site.answers |= {f"/{n}": "Hello" for n in range(5)}
    with contextlib.ExitStack() as stack:
        seeds = [stack.enter_context(Site()) for _ in range(5)]
        for n, seed in enumerate(seeds):
            seed["/"] = (
                redirect(site.url(f"/{n}"))
                if n
                else f"<script>location = '{site.url('/0')}'</script>"
            )
        project.crawl(*(seed.url() for seed in seeds), ALLOWED_NETWORKS="127.0.0.1")
    assert [row["outcome"] for row in project.rows()] == ["captured"] * 5
    assert min(gaps(site, *(f"/{n}" for n in range(5)))) >= 2


def test_an_unavailable_robots_txt_defers_its_host_a_few_times(project, site, other_site):
    site["/robots.txt"] = Answer(status=500)
    answers = iter([Answer(status=503)])
    other_site["/robots.txt"], other_site["/"] = lambda: next(answers, text("")), "Hello"
    rules = "User-agent: *\nDisallow: /"
    parts = iter(
        [Answer(rules[:14], headers={"Content-Length": len(rules), "Connection": "close"})]
    )
    with Site() as closed:
        closed["/robots.txt"] = lambda: next(parts, text(rules))
        project.crawl(
            *(site.url(f"/{n}") for n in range(9)), other_site.url(), closed.url(), RETRY_TIMES=0
        )
    reasons = {url: page["reason"] for url, page in project.pages().items()}
    assert reasons.pop(other_site.url()) is None
    assert reasons.pop(closed.url()) == "robots_disallowed"
    assert list(reasons.values()) == ["robots_unavailable"] * 9
    assert [path for path, _ in closed.log] == ["/robots.txt"] * 2, "and no tdmrep.json"
    assert [path for path, _ in site.log] == ["/robots.txt"] * 3


def test_a_slow_host_does_not_hold_up_another(project, site, other_site):
    site.answers |= {f"/{n}": Answer(delay=600) for n in range(12)}
    other_site.answers |= {f"/{n}": "Hello" for n in range(5)}
    other_site["/5"] = lambda: site.closing.set() or "Hello"
    slow, quick = ([s.url(f"/{n}") for n in range(k)] for s, k in [(site, 12), (other_site, 6)])
    project.crawl(*slow, *quick)
    assert {page["outcome"] for page in project.rows()} == {"captured"}


def test_the_crawler_says_who_it_is_and_respects_nofollow(project, site):
    site["/"] = rich_page("/open").replace(
        "</footer>", "<a href=/closed rel=nofollow>x</a></footer>"
    )
    site["/open"] = "<meta name=robots content=nofollow>" + rich_page("/beyond")
    project.crawl(site.url(), CONTACT="https://example.org/bot")
    pages = project.pages()
    assert set(pages) == {site.url(), site.url("/open")}
    assert project.record(pages[site.url()])["nofollow"] == [site.url("/closed")]
    assert all(agent.endswith(" (+https://example.org/bot)") for agent in site.agents)


def test_pages_that_opt_out_are_skipped_by_default(project, site):
    opting = {
        "/meta": '<meta name=ROBOTS content="index, NoAI">',
        "/header": Answer("Hi", headers={"X-Robots-Tag": "noimageai"}),
        "/tdm-meta": "<meta name=tdm-reservation content=1>",
        "/tdm-header": Answer("Hi", headers={"TDM-Reservation": "1"}),
        "/reserved/page": "Hi",
        "/usage-header": Answer("Hi", headers={"Content-Usage": "train-ai=n"}),
        "/signalled": "Hi",
    }
    site.answers |= opting | {"/others": Answer("Hi", headers={"X-Robots-Tag": "otherbot: noai"})}
    site["/robots.txt"] = text("User-agent: *\nContent-Signal: /signalled ai-train=no")
    site["/.well-known/tdmrep.json"] = text('[{"location": "/reserved/*", "tdm-reservation": 1}]')
    project.crawl(*map(site.url, [*opting, "/others"]))
    reasons = {url.removeprefix(site.url("")): p["reason"] for url, p in project.pages().items()}
    assert reasons == dict.fromkeys(opting, "opted_out") | {"/others": None}

    project.run("requeue", "--reason", "opted_out")
    project.crawl(RESPECT_OPT_OUT=False)
    assert len(project.record_paths()) == 8


@pytest.mark.parametrize("kind", ["folder", "aws"])
def test_a_forgotten_domain_is_removed_and_kept_out(project, site, request, kind):
    if kind == "aws":
        name = request.getfixturevalue("aws")
        project.settings |= {"STORE_URI": f"s3://{name}", "INDEX_URI": f"dynamodb://{name}"}
        project.run("provision")
    with Site("127.0.0.2") as leaving:
        site["/"] = leaving["/"] = "Hello"
        project.crawl(site.url(), leaving.url())
        record, asked = project.pages()[leaving.url()]["record"], len(leaving.log)
        shown = project.run("forget", "127.0.0.2")
        assert shown.returncode == 2
        assert leaving.url() in shown.stdout
        assert len(project.rows()) == 2

        assert project.run("forget", "127.0.0.2", "--yes").returncode == 0
        assert list(project.pages()) == [site.url()]
        assert "has no file" in project.run("overlay", record).stderr
        project.crawl(site.url(), leaving.url())
        assert project.pages()[leaving.url()]["reason"] == "forgotten"
        assert len(leaving.log) == asked

        leaving["/waiting"] = "Hello"
        project.crawl(leaving.url("/waiting"), max_time="0s")
        assert "can be crawled again" in project.run("forget", "127.0.0.2", "--undo").stdout
        assert "nothing was changed" in project.run("forget", "127.0.0.2", "--undo").stdout
        project.crawl(leaving.url())
        assert [row["outcome"] for row in project.rows()] == ["captured"] * 3
