"""Crawling with ARCHIVE, and capturing again once the site has gone."""

import gzip
import itertools
import json
import shutil
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import boto3
import pytest
from PIL import ImageChops

import pagetruth
from tests.net.faults import cut, picture
from tests.support.project import Project
from tests.support.web import Answer, Site, redirect

SESSION, KEY, GUEST = "s3ss10n-0123456789abcdef", "k3y-0123456789abcdef", "gu3st-0123456789abcdef"
STYLE = "/* shared by all */ @media (prefers-color-scheme: dark) { body { background:#000 } }"
SCRIPTED = """<a href=/next>Next</a> <a href=/japan>Japan</a> <a href=/lacking>Lacking</a>
<link rel=stylesheet href=/shared.css><iframe src=/frame></iframe>
<img src="{other}/loaf.svg"><img src=/moved.svg><img src="http://127.0.0.1:1/gone.png">
<button aria-haspopup=menu onclick="fetch('/menu').then(r => r.text()).then(t => {{
  list.textContent = t; list.hidden = false }})">Flours</button>
<div id=list hidden style="position:fixed;top:99px;padding:40px;color:#fff;background:#333"></div>
<p id=chance></p><p id=got></p><p id=counted></p><p id=worked></p><p id=heard></p><script>
chance.append([Date.now(), Math.random(), crypto.randomUUID()].join(" "));
const text = (...given) => fetch(...given).then((answer) => answer.text());
(async () => {{
  got.append(await text(`/packed?_=${{performance.now()}}`));
  got.append(await text("{other}/api", {{ method: "PUT", body: '{{"op":"Rye"}}' }}));
  const asked = new XMLHttpRequest();
  asked.open("GET", "/packed", false);
  asked.send();
  got.append(asked.responseText);
  counted.append(await text("/count"), await text("/count"));
  await text("/told?" + document.cookie);
}})();
new Worker("/worker.js").onmessage = (event) => worked.append(event.data);
new EventSource("/events").onmessage = (event) => heard.append(event.data);
fetch("/poll", {{ signal: AbortSignal.timeout(99) }}).catch(() => {{}});
</script>"""
NEXT = """<link rel=stylesheet href=/shared.css><h1>Next</h1><img src=/loaf.svg>
<img src=/absent.png width=40 height=40><img src=http://127.0.0.1:1/gone.png width=40 height=40>
<script>if (screen.width < 500) document.write(`<link rel=stylesheet href=/phone.css>
<img src=/phone.png width=40 height=40><img src=/unseen.png hidden>
<iframe src=/phone-frame></iframe>`)</script>"""


def packed(text, kind="text/plain"):
    return Answer(gzip.compress(text), kind=kind, headers={"Content-Encoding": "gzip"})


class Anywhere(dict):
    """Its answers hold whatever the query."""

    def get(self, path, default):
        return super().get(path.partition("?")[0], default)


def serve(site, other):
    counts = itertools.count(1)

    def events():
        yield b"data: from a stream\n\n"
        site.closing.wait()

    site.answers = Anywhere(site.answers)
    front = SCRIPTED.format(other=other.url(""))
    site["/"] = Answer(front, headers={"Set-Cookie": f"guest={GUEST}"})
    site["/next"], site["/poll"], site["/cut.png"] = NEXT, Answer(delay=600), cut(picture())
    site["/lacking"] = "<h1>Lacking</h1><img src=/cut.png width=40 height=40>"
    site["/japan"] = packed(
        "<meta charset=shift_jis><h1>日本語</h1>".encode("shift_jis"), "text/html"
    )
    site["/shared.css"] = Answer(STYLE, kind="text/css", headers={"Cache-Control": "max-age=600"})
    site["/frame"], site["/menu"], site["/moved.svg"] = "In a frame", "Oats", redirect("/loaf.svg")
    site["/packed"], site["/count"] = packed(b"unpacked "), lambda: str(next(counts))
    worker = "fetch('/packed').then(r => r.text()).then(postMessage)"
    site["/worker.js"] = Answer(worker, kind="text/javascript")
    site["/events"] = lambda: Answer(events(), kind="text/event-stream")
    allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Methods": "PUT"}
    other["/api"] = Answer("put ", headers=allowed)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Both sites stay up, so that a replay which reaches them is seen to."""
    project = Project(tmp_path_factory.mktemp("recorded"))
    with Site() as site, Site() as other:
        serve(site, other)
        project.settings |= {"ALLOWED_NETWORKS": "127.0.0.0/8", "FOLLOW_THRESHOLD": 0}
        project.crawl(site.url(), ARCHIVE=True, states="open", CONCURRENT_REQUESTS=1)
        site.log.clear()
        other.log.clear()
        yield project, site, other


@pytest.fixture(scope="module")
def live():
    with Site() as site:
        site["/2"] = site["/3"] = "Live"
        yield site


@pytest.fixture(scope="module")
def replayed(recorded, live, tmp_path_factory):
    """Two live pages are waiting in its store."""
    project = Project(tmp_path_factory.mktemp("replayed"))
    project.settings |= {"ALLOWED_NETWORKS": "127.0.0.0/8"}
    project.crawl(live.url("/2"), live.url("/3"), max_time="0s")
    done = project.crawl(archive=recorded[0].store, states="open", ARCHIVE=True, DOWNLOAD_DELAY=600)
    project.log = done.stderr
    return project


@pytest.fixture(scope="module")
def continued(replayed, live, tmp_path_factory):
    """A live crawl on a copy of that store, which adds a signed-in page."""
    project = Project(tmp_path_factory.mktemp("continued"))
    shutil.copytree(replayed.store, project.store)
    live["/"] = Answer(
        f"<p>{SESSION}</p><script>fetch('/renew', {{method:'POST', body:'hunt'+'er2'}})</script>",
        headers={"X-Auth-Token": "an0ther-t0ken", "X-Echo": KEY},
    )
    live["/renew"] = Answer('{"access_token": "fr3sh-t0ken-1"}', kind="application/json")
    cookie = {"name": "sid", "value": SESSION, "domain": "127.0.0.1", "path": "/"}
    (state := project.folder / "state.json").write_text(json.dumps({"cookies": [cookie]}))
    project.crawl(live.url(), ARCHIVE=True, storage_state=state, headers=f"X-Key: {KEY}")
    return project


@pytest.fixture
def copy(recorded, project):
    shutil.copytree(recorded[0].store, project.store)
    return project


def shots(project):
    return {"/" + s.row.url.split("/", 3)[3]: s for s in pagetruth.open_dataset(project.store)}


def text_of(shot, name):
    return next(e.text for e in shot.record.elements if e.attributes.get("id") == name)


def everything_archived(project):
    return b"".join(gzip.decompress(p.read_bytes()) for p in project.store.rglob("*.warc.gz"))


def test_replay_gives_the_same_pixels_and_times_without_the_network(recorded, replayed):
    first, again = shots(recorded[0]), shots(replayed)
    assert sorted(again) == sorted(first) == ["/", "/japan", "/lacking", "/next"]
    del again["/lacking"]
    for path, shot in again.items():
        assert ImageChops.difference(shot.image, first[path].image).getbbox() is None, path
        assert shot.record.captured_at == first[path].record.captured_at
        assert shot.record.replay.rendered_at > shot.record.captured_at
        assert shot.record.replay.missed == 0
        assert shot.record.replay.missed_urls == []
    assert recorded[1].log == recorded[2].log == []


def test_a_replay_is_incomplete_only_if_its_original_was(recorded, replayed):
    for project in (recorded[0], replayed):
        lacking = {p: s.record.missing_parts for p, s in shots(project).items()}
        assert lacking.pop("/lacking") == [recorded[1].url("/cut.png")]
        assert list(lacking.values()) == [[]] * 3


def test_scripts_get_what_they_got(recorded, replayed):
    first, again = shots(recorded[0])["/"], shots(replayed)["/"]
    assert text_of(again, "chance") == text_of(first, "chance")
    assert [text_of(again, name) for name in ("got", "counted", "worked", "heard")] == [
        "unpacked put unpacked",
        "12",
        "unpacked",
        "from a stream",
    ]
    assert "日本語" in shots(replayed)["/japan"].html


def test_what_a_state_fetched_is_replayed(replayed):
    (menu,) = [shot for shot in shots(replayed)["/"].states if shot.state.widget == "menu"]
    assert text_of(menu, "list") == "Oats"


def test_another_reader_accepts_the_files_and_finds_each_body_once(recorded):
    from fastwarc.warc import ArchiveIterator

    project, site, _ = recorded
    bodies, uses = Counter(), Counter()
    for path in project.store.rglob("*.warc.gz"):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, parse_http=False):
                assert record.verify_block_digest()
                kind, digest = (
                    record.headers["WARC-Type"],
                    record.headers.get("WARC-Payload-Digest"),
                )
                if kind == "response" and "bodies" in path.parts:
                    record.parse_http()
                    assert record.verify_payload_digest()
                    bodies[digest] += 1
                elif kind == "revisit":
                    uses[record.headers["WARC-Target-URI"], digest] += 1
    assert set(bodies) == {digest for _, digest in uses}
    assert max(bodies.values()) == 1
    assert [n for (url, _), n in uses.items() if url == site.url("/shared.css")] == [2]
    assert everything_archived(project).count(b"shared by all") == 1
    assert GUEST.encode() not in everything_archived(project)


def test_the_library_replays_at_any_viewport_and_says_what_is_missing(recorded):
    project, site, _ = recorded
    with pagetruth.Capturer(archive=project.store) as capturer:
        shot = capturer.capture(site.url("/next"), viewport="mobile", color_scheme="dark")
        assert shot.image.width == 780
        assert shot.image.getpixel((700, 700)) == (0, 0, 0)
        assert "incomplete" in shot.record.flags
        lacking = map(site.url, ["/phone-frame", "/phone.css", "/phone.png"])
        assert sorted(shot.record.missing_parts) == list(lacking)
        with pytest.raises(pagetruth.CaptureError, match="not_archived"):
            capturer.capture(site.url("/elsewhere"))
        html = "<img src=/loaf.svg><img src=/new.png><script>new WebSocket('/ws')</script>"
        html += "<img src=chrome-extension://abcdefghijklmnopabcdefghijklmnop/probe.png>"
        replay = capturer.capture_html(html, base_url=site.url("/own")).record.replay
    assert sorted(replay.missed_urls) == [site.url("/new.png"), f"ws://{site.host}/ws"]
    assert replay.missed == 2
    assert site.log == []


def test_no_credential_is_kept(continued, live):
    assert SESSION in live.headers_of("/renew")["cookie"]
    kept = everything_archived(continued).decode("latin-1")
    assert '"access_token": "[redacted]"' in kept
    assert [s for s in (SESSION, KEY, "an0ther", "hunter2", "fr3sh") if s in kept] == []


def test_a_run_from_an_archive_and_a_live_one_leave_each_others_pages(
    recorded, replayed, continued
):
    assert "Set aside 2" in replayed.log
    assert [row["outcome"] for row in continued.rows()] == ["captured"] * 7
    assert b"<h1>Next" in everything_archived(replayed)
    assert recorded[1].log == []


def test_verify_finds_a_damaged_body_and_forget_removes_all(recorded, copy):
    assert copy.run("verify").returncode == 0
    bodies = {gzip.decompress(p.read_bytes()): p for p in copy.store.glob("bodies/*/*")}
    (style,) = [path for content, path in bodies.items() if b"shared by all" in content]
    style.write_bytes(style.read_bytes()[:-30])
    with pytest.raises(pagetruth.CaptureError, match=r"damaged.*shared\.css"):
        pagetruth.capture(recorded[1].url("/next"), archive=copy.store)
    repaired = copy.run("verify", "--repair", "--force")
    assert repaired.stdout.count("shared.css is missing or damaged") == 2
    assert sorted(shots(copy)) == ["/japan", "/lacking"]
    assert len(list(copy.store.glob("bodies/*/*"))) == 2
    assert copy.run("forget", "127.0.0.1", "--yes").returncode == 0
    assert list(copy.store.rglob("*.warc.gz")) == []


def test_packages_are_valid_and_give_their_pages(recorded, tmp_path):
    project, site, _ = recorded
    assert "--tiles is not for wacz" in project.run("export", "wacz", tmp_path, "--tiles").stderr
    assert "3 pages in 1 packages" in project.run("export", "wacz", tmp_path).stdout
    (package,) = tmp_path.iterdir()
    validator = [Path(sys.executable).with_name("wacz"), "validate", "-f", package]
    assert "the passed WACZ is valid" in subprocess.check_output(validator, text=True)
    with zipfile.ZipFile(package) as members:
        records, index = members.read("archive/data.warc.gz"), members.read("indexes/index.cdx")
    for line in (json.loads(line.split(b" ", 2)[2]) for line in index.splitlines()):
        record = gzip.decompress(records[int(line["offset"]) :][: int(line["length"])])
        assert f"WARC-Target-URI: {line['url']}\r\n".encode() in record
    assert gzip.decompress(records).count(b"shared by all") == 1
    again = pagetruth.capture(site.url(), archive=package)
    assert ImageChops.difference(again.image, shots(project)["/"].image).getbbox() is None


def test_on_s3_an_archive_outlives_a_kill_and_is_replayed(project, site, aws):
    site["/"] = "<h1>Rye</h1><img src=/loaf.svg>"
    project.settings |= {"STORE_URI": f"s3://{aws}/set"}
    boto3.client("s3", region_name="us-east-1").create_bucket(Bucket=aws)
    dying = json.dumps({"tests.archives.dying.Die": 1})
    killed = project.run("crawl", "dom", url=site.url(), ARCHIVE=True, EXTENSIONS=dying)
    assert killed.returncode == -signal.SIGKILL
    project.crawl(ARCHIVE=True)
    assert "All is in order" in project.run("verify").stdout
    (first,) = pagetruth.open_dataset(f"s3://{aws}/set")
    site.log.clear()
    again = pagetruth.capture(site.url(), archive=f"s3://{aws}/set")
    assert ImageChops.difference(again.image, first.image).getbbox() is None
    assert site.log == []
