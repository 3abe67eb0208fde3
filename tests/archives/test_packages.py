"""What `export wacz` gives other replay tools, and what it keeps back."""

import io
import json
import re
import shutil
import zipfile

import pytest
from warcio import ArchiveIterator

import pagetruth
from tests.support.project import Project
from tests.support.web import Answer, Site

PAGE = """<link rel=stylesheet href=/caf%C3%A9/%7Ea.css><p id=got><script>(async () => {
const json = { "content-type": "application/json" };
for (const [body, headers] of [
  ['{"op":"prices"}', json], ['{"op":"hours"}', json], [new URLSearchParams("op=rye bread")],
]) got.append(await (await fetch("/api/", { method: "POST", body, headers })).text());
got.append(await (await fetch("/same")).text());
})()</script>"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A public page, and one with a login."""
    project = Project(tmp_path_factory.mktemp("packages"))
    with Site() as site:
        site["/shop/"], site["/account"] = PAGE, "Private words"
        site["/api/"] = lambda: Answer("Open" if site.hits("/api/") > 1 else "Cheap")
        site["/same"] = "Open"
        project.crawl(site.url("/shop/"), ARCHIVE=True)
        project.crawl(site.url("/account"), ARCHIVE=True, headers="X-Key: k3y-0123456789abcdef")
    return project, site


def export(project, folder, *options):
    done = project.run("export", "wacz", folder, *options)
    (package,) = folder.iterdir()
    return done, package


@pytest.fixture(scope="module")
def exported(crawled, tmp_path_factory):
    return export(crawled[0], tmp_path_factory.mktemp("default"))


def member(package, name):
    with zipfile.ZipFile(package) as members:
        return members.read(name)


def listed(package):
    lines = member(package, "pages/pages.jsonl").splitlines()[1:]
    return [json.loads(line)["url"].split("/", 3)[3] for line in lines]


def entries(index):
    lines = (line.split(" ", 2) for line in index.splitlines())
    return sorted(
        (key, facts["offset"], facts.get("method"))
        for key, _, text in lines
        if "pagetruth" not in (facts := json.loads(text)).get("mime", "")
    )


def test_the_index_is_the_one_that_another_indexer_makes(exported, tmp_path):
    from cdxj_indexer.main import write_cdx_index

    (records := tmp_path / "data.warc.gz").write_bytes(member(exported[1], "archive/data.warc.gz"))
    write_cdx_index(theirs := io.StringIO(), [str(records)], {"post_append": True})
    ours = member(exported[1], "indexes/index.cdx").decode()
    assert entries(ours) == entries(theirs.getvalue())
    assert re.findall(r'"requestBody": "(.*?)"', ours) == ["op=hours", "op=prices", "op=rye+bread"]


def test_a_request_names_its_response_and_no_revisit_needs_a_post(exported):
    records = list(ArchiveIterator(io.BytesIO(member(exported[1], "archive/data.warc.gz"))))
    pairs = [(records[n - 1], own) for n, own in enumerate(records) if own.rec_type == "request"]
    assert [request.http_headers["content-type"] for _, request in pairs] == [
        "application/json",
        "application/json",
        "application/x-www-form-urlencoded;charset=UTF-8",
    ]
    for response, request in pairs:
        assert request.rec_headers["WARC-Concurrent-To"] == response.rec_headers["WARC-Record-ID"]
    assert "revisit" not in [record.rec_type for record in records]


def test_the_zips_directory_says_which_headers_have_extra_fields(exported):
    """ReplayWeb.page relies on it to find where a member starts."""
    content = exported[1].read_bytes()
    with zipfile.ZipFile(exported[1]) as package:
        for entry in package.infolist():
            local_length = content[entry.header_offset + 28 :][:2]
            assert bool(entry.extra) == any(local_length), entry.filename


def test_signed_in_pages_are_left_out_and_counted(exported):
    done, package = exported
    assert listed(package) == ["shop/"]
    assert "Left out 1 signed-in pages" in done.stderr


def test_they_are_exported_when_asked_for_and_stay_private_on_replay(crawled, tmp_path):
    project, site = crawled
    _, package = export(project, tmp_path, "--login", "only")
    assert listed(package) == ["account"]
    assert pagetruth.capture(site.url("/account"), archive=package).record.profile.login
    with pagetruth.Capturer(archive=project.store) as capturer:
        assert capturer.capture(site.url("/account")).record.profile.login
        assert not capturer.capture(site.url("/shop/")).record.profile.login


def test_a_store_of_only_signed_in_pages_says_what_to_give(crawled, project, tmp_path):
    shutil.copytree(crawled[0].store, project.store)
    (public,) = [s for s in pagetruth.open_dataset(project.store) if "shop" in s.row.url]
    next(project.store.rglob(public.record.archive)).unlink()
    done = project.run("export", "wacz", tmp_path / "out")
    assert done.returncode == 2
    assert "--login include" in done.stderr
