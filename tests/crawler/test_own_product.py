"""Logins, headers and the other parts of a profile."""

import gzip
import json

import pytest

from pagetruth.net.credentials import Login
from pagetruth.net.urls import parse_url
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


def test_a_tab_with_a_login_serves_no_other_site(project):
    with Site("127.0.0.2") as app, Site("127.0.0.3") as other, Site("127.0.0.4") as cdn:
        cdn["/style"] = Answer("p{}", kind="text/css", headers={"Cache-Control": "max-age=600"})
        page = f"<link rel=stylesheet href={cdn.url('/style')}><iframe src={app.url('/frame')}>"
        app["/1"] = app["/2"] = other["/1"] = other["/2"] = page
        state = {"cookies": [cookie("session", SESSION, "127.0.0.2")]}
        (login := project.folder / "state.json").write_text(json.dumps(state))
        options = {"ALLOWED_NETWORKS": "127.0.0.0/8", "CONCURRENT_REQUESTS": 1}
        project.crawl(
            app.url("/1"), other.url("/1"), other.url("/2"), storage_state=login, **options
        )
        assert sorted("cookie" in sent for path, sent in app.requests if path == "/frame") == [
            False,
            False,
            True,
        ]
        assert cdn.hits("/style") >= 2
        has_profile = {url: bool(row["profile"]) for url, row in project.pages().items()}
        assert has_profile == {app.url("/1"): True, other.url("/1"): False, other.url("/2"): False}

        # A run without the login leaves its pages alone, and a renewed one takes them up.
        project.crawl(app.url("/2"), storage_state=login, max_time="0s", **options)
        assert "Set aside 1," in project.crawl(**options).stderr
        assert app.hits("/2") == 0
        login.write_text(json.dumps({"cookies": [cookie("session", "renewed", "127.0.0.2")]}))
        project.crawl(storage_state=login, **options)
        assert app.headers_of("/2")["cookie"] == "session=renewed"


def test_each_profile_is_a_capture_of_its_own(project, site):
    site["/"] = rich_page("/next")
    site["/next"] = SHOWS_ITSELF
    project.crawl(site.url(), pages_per_site=1)
    swiss = {"locale": "de_at", "timezone": "europe/vienna", "color_scheme": "dark"}
    project.crawl(site.url(), pages_per_site=1, max_pages=1, **swiss)
    project.crawl()  # the entry carries its profile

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
