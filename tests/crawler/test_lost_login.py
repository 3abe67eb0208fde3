"""A crawl whose login expires, rotates or is renewed."""

import base64
import contextlib
import gzip
import json
import os
import stat
from pathlib import Path

import pytest

from pagetruth.net.visitor import identity_of
from tests.crawler.product import FORM, QUICK, SIGN_IN, Product, save_login
from tests.support.project import Project
from tests.support.web import Answer, redirect

PAGES = ["/1", "/2"]
OPTIONS = {"FOLLOW_THRESHOLD": 0, **QUICK}
LOSSES = {
    "at once": None,
    "disallowed": None,
    "in place": Answer(SIGN_IN),
    "401": Answer("No", 401, headers={"WWW-Authenticate": "Bearer"}),
    "403": Answer("No", 403),
}
FORBIDDEN = ["/a", "/b", "/c"]
LISTED = {
    "at once": ["/about", "/1"],
    "disallowed": PAGES,
    "in place": ["/about", *PAGES, "/3"],
    "401": PAGES,
    "403": [*FORBIDDEN, *PAGES],
    "fine": ["/admin", "/login", "/1", "/admin/keys"],
}


def outcomes(project, site):
    rows = [row for row in project.rows() if row["url"].startswith(site.url())]
    return {row["url"].removeprefix(site.url("")): row["reason"] or "captured" for row in rows}


def shown(project, row):
    return " ".join(e["text"] for e in project.record(row)["elements"] if e["lines"])


@pytest.fixture(scope="module")
def expired(tmp_path_factory):
    """All sites but one let a private page through first. `/about` is public."""
    project = Project(tmp_path_factory.mktemp("expired"))
    with contextlib.ExitStack() as stack:
        sites = {
            name: stack.enter_context(Product(f"127.0.0.{number}", refusal))
            for number, (name, refusal) in enumerate([*LOSSES.items(), ("fine", None)], 2)
        }
        login = save_login(project.folder / "me.json", *(s.sign_in() for s in sites.values()))
        for name, site in sites.items():
            site["/about"], site.pages_left = "<h1>About us</h1>", {"at once": 0}.get(name, 1)
            site.answers |= dict.fromkeys(FORBIDDEN, LOSSES["403"])
            for path in [*PAGES, "/3"]:
                site.private(path)
        sites["disallowed"]["/robots.txt"] = Answer("User-agent: *\nDisallow: /login", kind=None)
        fine = sites["fine"]
        fine.sign_in()
        fine.private("/1", "<h1>Private /1</h1><a href=/login>Sign in</a>")
        fine["/admin"], fine["/admin/keys"] = redirect("/login?again"), SIGN_IN
        fine["/login?again"] = SIGN_IN
        urls = [site.url(path) for name, site in sites.items() for path in LISTED[name]]
        options = {"storage_state": login, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, **OPTIONS}
        project.first = project.crawl(*urls, status=1, **options).stderr
        project.before = {name: outcomes(project, site) for name, site in sites.items()}
        save_login(login, *(site.sign_in() for site in sites.values()))
        project.second = project.crawl(*urls, **options).stderr
        project.sites, project.login = sites, login
        yield project


@pytest.mark.parametrize("loss", LOSSES)
def test_nothing_is_stored_once_the_login_is_lost(expired, loss):
    earlier = LISTED[loss][: LISTED[loss].index("/1" if loss == "at once" else "/2")]
    assert expired.before[loss] == {
        p: "http_error" if p in FORBIDDEN else "captured" for p in earlier
    }


@pytest.mark.parametrize("loss", LOSSES)
def test_the_same_command_captures_the_rest_after_renewal(expired, loss):
    pages, private = (
        expired.pages_of(expired.sites[loss]),
        [p for p in LISTED[loss] if p[1].isdigit()],
    )
    assert [shown(expired, pages[path]) for path in private] == [f"Private {p}" for p in private]


def test_the_error_gives_the_remedy(expired):
    assert f"playwright codegen --save-storage={expired.login}" in expired.first
    assert "No login  6 waiting" in expired.first
    assert "Unscored" not in expired.first


def test_an_area_with_a_second_sign_in_fails_alone(expired):
    worked = dict.fromkeys(["/login", "/1"], "captured")
    assert expired.before["fine"] == worked | {"/admin": "signed_out", "/admin/keys": "signed_out"}


@pytest.fixture(scope="module")
def rotated(tmp_path_factory):
    """Two runs, the second in two processes. An old cookie dies at once."""
    project = Project(tmp_path_factory.mktemp("rotated"))
    with Product("127.0.0.2", rotates_every=1) as always, Product("127.0.0.3", None, 3) as seldom:
        login = save_login(project.folder / "me.json", always.sign_in(), seldom.sign_in())
        for site in (always, seldom):
            site.private("/gone", Answer("Gone", 404))
            for path in PAGES:
                site.private(path)
        urls = [site.url(path) for site in (always, seldom) for path in ["/1", "/gone", *PAGES[1:]]]
        options = {"storage_state": login, **OPTIONS, "viewports": "400x300,300x300"}
        flags = ["-L", "DEBUG"]
        project.log = project.crawl(*urls, flags=flags, max_pages=3, **options).stderr
        project.log += project.crawl(*urls, flags=flags, PROCESSES=2, **options).stderr
        project.always, project.seldom = always, seldom
        yield project


def test_a_rotating_site_keeps_its_login(rotated):
    texts = [shown(rotated, row) for row in rotated.rows() if row["record"]]
    assert sorted(texts) == sorted(f"Private {path}" for path in PAGES * 4)
    assert [row["reason"] for row in rotated.rows() if row["reason"]] == ["http_error"] * 4
    assert rotated.always.refused == 0


def test_renewed_cookies_are_only_in_private_files_outside_the_dataset(rotated):
    files = [p for p in rotated.store.rglob("*") if p.is_file()]
    written = [
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    ]
    assert b"s3ss10n" not in b"".join([rotated.log.encode(), *written])
    kept = list(Path(os.environ["XDG_STATE_HOME"], "pagetruth", "logins").iterdir())
    assert any(rotated.always.issued[-1] in path.read_text() for path in kept)
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600}


def jwt(**claims):
    payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJIUzI1NiJ9.{payload}.c2lnbmF0dXJl"


def test_a_store_that_knew_a_token_by_its_value_resumes_with_it_and_its_successor(project):
    """Version 0.2 made a profile's id from the values of its headers, as for an opaque token."""
    old, new = jwt(sub="ann", exp=1), jwt(sub="ann", exp=2)
    earlier = identity_of([None, None, None, [("authorization", f"Bearer {old}")], ""])
    with Product(refusal=Answer("No", 401)) as site:
        site.sessions = {old, new}
        for path in PAGES:
            site.private(path)
        profile = {"id": earlier, "headers": ["authorization"]}
        (project.store / "meta").mkdir(parents=True)
        (project.store / "meta/0.json").write_text(json.dumps({"arguments": {"profile": profile}}))
        urls = list(map(site.url, PAGES))
        project.crawl(*urls, headers=f"Authorization: Bearer {old}", max_pages=1, **OPTIONS)
        project.crawl(*urls, headers=f"Authorization: Bearer {new}", **OPTIONS)
    assert [row["profile"] for row in project.rows()] == [profile] * 2
    assert site.served == 2


def test_an_opaque_token_is_renewed_as_the_error_says(project):
    with Product(refusal=Answer(f"<h1>Sign in</h1>{FORM}", 401)) as site:
        for path in PAGES:
            site.private(path)
        urls, site.pages_left = list(map(site.url, PAGES)), 1
        options = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, **OPTIONS}
        header = f"Authorization: Bearer {site.new_session()}"
        error = project.crawl(*urls, headers=header, status=1, **options).stderr
        account = error.partition("-a account=")[2].split()[0]
        header = f"Authorization: Bearer {site.sign_in()['value']}"
        project.crawl(*urls, headers=header, account=account, **options)
    assert [row["profile"]["id"] for row in project.rows()] == [account] * 2
    assert site.served == 2


def test_a_sitemap_passes_the_login_on_and_tells_when_it_is_lost(project):
    with Product(rotates_every=1) as site:
        site.private("/sitemap.txt", Answer(site.url("/1"), kind="text/plain"))
        site.private("/1")
        site["/login?next=x"] = SIGN_IN
        options = {"storage_state": save_login(project.folder / "me.json", site.sign_in())}
        project.crawl(sitemap=site.url("/sitemap.txt"), **options, **OPTIONS)
        assert outcomes(project, site) == {"/1": "captured"}
        site.sessions.clear()
        error = project.crawl(sitemap=site.url("/sitemap.txt"), status=1, **options, **QUICK).stderr
    assert "Renew storage_state" in error
