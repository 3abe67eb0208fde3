"""A damaged capture is captured again as the same visitor, even if the frontier was lost."""

from msgspec.structs import replace

from pagetruth.frontier import Entry, Lease, Rules
from pagetruth.frontier.crawl_state import with_listed_profile
from pagetruth.net.urls import parse_url
from pagetruth.net.visitor import Visitor
from tests.support.web import Site

PAGE = parse_url("https://example.com/account")


def test_a_signed_in_replay_is_taken_only_by_a_run_from_its_archive():
    visitor, other = Visitor(archive="/archives/ours"), Visitor(archive="/archives/other")
    recorded = replace(visitor.profile_for(PAGE), login=True)
    lease = Lease(Entry.listed(PAGE, "desktop", Rules(profile=recorded)), "token", 0)
    assert visitor.can_be(with_listed_profile(lease, visitor).entry.rules.profile)
    assert not other.can_be(with_listed_profile(lease, other).entry.rules.profile)


def test_a_page_crawled_with_a_cookie_header_is_captured_again_with_it(project):
    headers = "Cookie: theme=dark"
    with Site() as site:
        site["/"] = "<body><script>document.title = document.cookie</script><p>Your account"
        project.crawl(site.url(), headers=headers, ALLOWED_NETWORKS="127.0.0.0/8")
        (project.store / project.rows()[0]["screenshot"]).write_bytes(b"damaged")
        for file in project.store.glob("frontier.sqlite*"):
            file.unlink()
        assert project.run("verify", "--repair").returncode == 0
        project.crawl(headers=headers, ALLOWED_NETWORKS="127.0.0.0/8")
    (row,) = project.rows()
    assert row["outcome"] == "captured"
    assert project.record(row)["title"] == "theme=dark"
