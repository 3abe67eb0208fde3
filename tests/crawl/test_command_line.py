import contextlib
import csv
import json
import os
import pty
import subprocess

import pytest

from tests.support.web import ROOT


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"csv": "nowhere.csv"}, "nowhere.csv: No such file"),
        ({"url": "file:///etc/passwd"}, "not http or https"),
        ({"depth": "-1"}, "-a depth must be a whole number"),
        ({"viewports": "watch"}, "WIDTHxHEIGHT"),
        ({"dept": "1"}, "no argument -a dept"),
        ({"SCREENSHOT_FORMAT": "gif"}, "png, jpeg, webp"),
        ({"CHROMIUM_PATH": "/no/chromium"}, "CHROMIUM_PATH"),
        ({"SCORER_URI": ROOT / "scrapy.cfg"}, "not an XGBoost model"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(project, options, cause):
    [line] = project.crawl(status=2, **options).stderr.splitlines()
    assert cause in line
    assert not project.store.exists()


def test_a_run_that_captures_nothing_fails(project, site):
    assert "Nothing was captured" in project.crawl(site.url("/missing"), status=1).stderr
    assert "no address to crawl" in project.crawl("ftp://a.invalid", status=2).stderr


def test_a_browser_that_will_not_start_costs_no_url(project, site):
    site["/"] = "Hello"
    assert "did not start" in project.crawl(site.url(), CHROMIUM_PATH="false", status=1).stderr
    assert project.rows() == []


def test_cron_gets_plain_lines_and_the_manifest_the_rest(project, site, monkeypatch):
    site["/"] = "Hello"
    monkeypatch.setenv("PAGETRUTH_SCREENSHOT_FORMAT", "webp")
    (too_long_for_a_socket := project.folder / ("it's long " * 9)).mkdir()
    monkeypatch.setenv("TMPDIR", str(too_long_for_a_socket))
    log = project.crawl("not a url", site.url(), site.url("/no"), PROGRESS_INTERVAL=0.2).stderr

    assert "\x1b" not in log
    for expected in ["line 2", " waiting, ", "1 captured (0 fit), 1 failed", str(project.store)]:
        assert expected in log
    [manifest] = project.manifests()
    assert manifest["settings"]["SCREENSHOT_FORMAT"] == "webp"
    assert manifest["counts"]["reasons"] == {"http_error": 1}
    assert [row["line"] for row in manifest["rejected_lines"]] == [2]
    assert all(manifest["versions"].values())
    [screenshot] = project.store.glob("data/*/*.webp")
    assert screenshot.read_bytes()[8:12] == b"WEBP"
    failed = project.run("pages", "--outcome", "failed").stdout
    assert json.loads(failed)["url"] == site.url("/no")


def test_a_terminal_gets_a_live_line(project, site, monkeypatch):
    site["/"] = "Hello"
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        project.command("crawl", "dom", url=site.url()), cwd=ROOT, stderr=terminal
    ):
        os.close(terminal)
        with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                shown += chunk
    assert b"\x1b[2K" in shown
    assert b"0 done, 1 waiting, 0 failed, 0 fit" in shown
    assert b"1 captured" in shown


def test_feeds_get_one_item_per_element(project, site):
    site["/"] = "<p id=sum>=SUM(A1:A9)</p>"
    lines, table = project.folder / "elements.jsonl", project.folder / "elements.csv"
    project.crawl(site.url(), flags=["-O", lines, "-O", table])

    elements = project.record(project.pages()[site.url()])["elements"]
    items = [json.loads(line) for line in lines.read_text().splitlines()]
    assert [item["tag"] for item in items] == ["html", "body", "p"]
    assert items[2].items() >= (elements[2] | {"url": site.url()}).items()
    *_, last = csv.DictReader(table.read_text().splitlines())
    assert last["text"] == "'=SUM(A1:A9)"
    assert json.loads(last["box"]) == elements[2]["box"]


def test_pages_says_when_there_is_no_index(project):
    result = project.run("pages")
    assert (result.returncode, project.store.exists()) == (1, False)
    assert "There is no index" in result.stderr
