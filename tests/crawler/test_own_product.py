"""Logins, headers and the other parts of a profile."""

import functools
import gzip
import json

import pytest

from pagetruth.net.credentials import Login
from pagetruth.net.urls import parse_url
from tests.crawler.product import QUICK, save_login
from tests.support.project import Project
from tests.support.web import Answer, Site, redirect, rich_page

SESSION, TOKEN, KEY, OTHERS = (
    "s3ss10n-0f-alice",
    "eyJhbGci0iJIUzI1.t0ken",
    "k3y-0f-the-team",
    "0thers-c00kie",
)
SHOWS_ITSELF = """<body><script>document.write(`<p>${[
  navigator.language, (1234.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone,
  matchMedia("(prefers-color-scheme: dark)").matches].join(" ")}</p>`)</script>"""


def cookie(name, value, domain):
    return {"name": name, "value": value, "domain": domain, "path": "/", "httpOnly": True}


def texts(project, row):
    return [element["text"] for element in project.record(row)["elements"] if element["text"]]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("product"))
    with Site("127.0.0.2") as app, Site("127.0.0.3") as cdn, Site("127.0.0.4") as stranger:
        cdn["/style"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
        shared = f"<link rel=stylesheet href={cdn.url('/style')}>"
        leaving = "<nav hidden><a href=/bye><b>Abmelden</b></a></nav>"
        app["/"] = (
            rich_page("/account", "/users/sign_out", "/exit", f"/feed?t={SESSION}")
            + shared
            + leaving
        )
        app[
            "/account"
        ] = f"""{shared}<img src=/avatar><img src=/picture><p data-session={SESSION}>Key {KEY}
          <script>const {{ jwt }} = JSON.parse(localStorage.auth);
          document.write(`<p>${{localStorage.name}}<input value=${{jwt}}>`)</script>"""
        app["/picture"], app["/exit"] = redirect(cdn.url("/picture")), redirect("/logout")
        app["/away"], stranger["/landed"] = redirect(stranger.url("/landed")), rich_page("/deeper")
        stored = [
            {"name": "name", "value": "Alice"},
            {"name": "auth", "value": json.dumps({"jwt": TOKEN})},
        ]
        state = {
            "cookies": [cookie("session", SESSION, "127.0.0.2"), cookie("id", OTHERS, "127.0.0.3")],
            "origins": [{"origin": app.url(""), "localStorage": stored}],
        }
        (login := project.folder / "alice.json").write_text(json.dumps(state))
        project.settings |= {"ALLOWED_NETWORKS": "127.0.0.0/8", "CONCURRENT_REQUESTS": 1}
        project.options = {"storage_state": login, "headers": json.dumps({"X-Api-Key": KEY})}
        flags = ["-L", "DEBUG", "-O", project.folder / "feed.jsonl"]
        project.log = project.crawl(
            app.url(), app.url("/away"), flags=flags, **project.options
        ).stderr
        project.app, project.cdn, project.stranger = app, cdn, stranger
        yield project


def test_its_own_site_gets_the_login_and_the_headers(crawled):
    for path in ("/", "/account", "/avatar"):
        sent = crawled.app.headers_of(path)
        assert sent["cookie"] == f"session={SESSION}"
        assert sent["x-api-key"] == KEY
    row = crawled.pages()[crawled.app.url("/account")]
    assert "Alice" in texts(crawled, row)
    assert row["profile"] == {"id": row["id"][-10:], "headers": ["x-api-key"], "login": True}


def test_no_other_site_does_even_through_a_redirect(crawled):
    for site, path in [
        (crawled.cdn, "/style"),
        (crawled.cdn, "/picture"),
        (crawled.stranger, "/landed"),
    ]:
        assert not {"cookie", "x-api-key"} & site.headers_of(path).keys()
    assert crawled.stranger.hits("/deeper") == 0


def test_sign_out_links_are_not_followed(crawled):
    assert [crawled.app.hits(path) for path in ("/users/sign_out", "/bye", "/logout")] == [0, 0, 0]
    assert crawled.pages()[crawled.app.url("/exit")]["reason"] == "action_link"


def test_no_secret_is_written_anywhere(crawled):
    everything = ["--include-unfit", "--keep-duplicates", "--include-hidden"]
    assert crawled.run("export", "webdataset", crawled.folder / "set", *everything).returncode == 0
    files = [p for p in crawled.folder.rglob("*") if p.is_file() and p.name != "alice.json"]
    written = [
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files
    ]
    written = b"".join([crawled.log.encode(), *written])
    assert b"Key [redacted]" in written
    assert [secret for secret in (SESSION, TOKEN, KEY, OTHERS) if secret.encode() in written] == []


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """One store for pages with a login, without one, and in another locale."""
    project = Project(tmp_path_factory.mktemp("mixed"))
    with (
        Site() as site,
        Site("127.0.0.2") as app,
        Site("127.0.0.3") as other,
        Site("127.0.0.4") as cdn,
    ):
        cdn["/style"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
        page = f"<link rel=stylesheet href={cdn.url('/style')}><iframe src={app.url('/frame')}>"
        app["/1"] = app["/2"] = other["/1"] = other["/2"] = page
        site["/"], site["/next"] = "<a href=/next>Next</a>", SHOWS_ITSELF
        login = save_login(project.folder / "state.json", cookie("session", SESSION, "127.0.0.2"))
        project.settings |= {"CONCURRENT_REQUESTS": 1, "FOLLOW_THRESHOLD": 0}
        crawl = functools.partial(project.crawl, pages_per_site=1, **QUICK | {"SCORER_URI": ""})
        crawl(app.url("/1"), other.url("/1"), other.url("/2"), site.url(), storage_state=login)
        project.frames = ["cookie" in sent for path, sent in app.requests if path == "/frame"]
        project.style_hits = cdn.hits("/style")
        swiss = {"locale": "de_at", "timezone": "europe/vienna", "color_scheme": "dark"}
        crawl(site.url(), max_pages=1, **swiss)
        crawl(app.url("/2"), storage_state=login, max_time="0s")
        project.without_login = crawl().stderr  # the waiting entry carries its locale
        project.hits_without_login = app.hits("/2")
        save_login(login, cookie("session", "renewed", "127.0.0.2"))
        crawl(storage_state=login)
        project.site, project.app, project.other = site, app, other
    return project


def test_a_tab_with_a_login_serves_no_other_site(mixed):
    assert sorted(mixed.frames) == [False, False, True]
    assert mixed.style_hits >= 2
    has_profile = {row["url"]: bool(row["profile"]) for row in mixed.rows()}
    assert has_profile[mixed.app.url("/1")]
    assert not has_profile[mixed.other.url("/1")]
    assert not has_profile[mixed.other.url("/2")]


def test_a_run_without_the_login_leaves_its_pages_to_a_renewed_one(mixed):
    assert "Set aside 1," in mixed.without_login
    assert mixed.hits_without_login == 0
    assert mixed.app.headers_of("/2")["cookie"] == "session=renewed"


def test_each_profile_is_a_capture_of_its_own(mixed):
    project, site = mixed, mixed.site
    plain, own = (row for row in project.rows() if row["depth"])
    assert texts(project, plain)[0].endswith("false")
    assert texts(project, own) == ["de-AT 1\xa0234,5 Europe/Vienna true"]
    assert site.headers_of("/next")["accept-language"] == "de-AT,de;q=0.9"
    assert own["id"] == f"{plain['id']}_{own['profile']['id']}"
    assert project.record(own)["profile"] == own["profile"]
    assert own["profile"].items() >= {"locale": "de-AT", "timezone": "Europe/Vienna"}.items()


def test_a_login_is_cut_down_to_the_site_of_the_page():
    domains = [
        ".shop.co.uk",
        "login.shop.co.uk",
        "othershop.co.uk",
        ".co.uk",
        "accounts.example.com",
    ]
    login = Login.read({"cookies": [cookie("a", "b", domain) for domain in domains]}, "login")
    assert [c.domain for c in login.of_site(parse_url("www.shop.co.uk")).cookies] == domains[:2]
