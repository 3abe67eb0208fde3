import contextlib
import csv
import json
import os
import pty
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from PIL import Image

from pagetruth.records.version import __version__
from tests.support import forking
from tests.support.crawls import processes
from tests.support.project import Project
from tests.support.waiting import wait_until
from tests.support.web import ROOT, Answer, Site

PAGE = """<p id=sum>=SUM(A1:A9)</p>
<button style="position:absolute;left:50px;top:50px;width:90px">Go</button>"""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"csv": "nowhere.csv"}, "nowhere.csv: No such file"),
        ({"url": "file:///etc/passwd"}, "not http or https"),
        ({"depth": "-1"}, "-a depth must be a whole number"),
        ({"viewports": "watch"}, "WIDTHxHEIGHT"),
        ({"dept": "1"}, "no argument -a dept. Did you mean depth?"),
        ({"deny": "("}, "-a deny takes a regular expression"),
        ({"headers": "Bearer s3cret"}, "-a headers takes"),
        ({"headers": '{"Key": "s3cret",}'}, "a mistake in its JSON: "),
        ({"headers": "/dev/null"}, "names an empty file"),
        ({"storage_state": ROOT / "scrapy.cfg"}, "storage_state must be a login"),
        ({"PLAYWRIGHT_CONTEXTS": '{"a": {"proxy": {}}}'}, "proxy of PLAYWRIGHT_CONTEXTS is not"),
        ({"PLAYWRIGHT_BROWSER_TYPE": "firefox"}, "PLAYWRIGHT_BROWSER_TYPE is not supported"),
        ({"ITEM_PIPELINES": '{"mine.Pipe": 1}'}, "ITEM_PIPELINES names mine.Pipe"),
        ({"SCREENSHOT_FORMAT": "gif"}, "png, jpeg, webp"),
        ({"CHROMIUM_PATH": "/no/chromium"}, "CHROMIUM_PATH"),
        ({"SCORER_URI": ROOT / "scrapy.cfg"}, "not an XGBoost model"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(project, options, cause):
    [line] = project.crawl(status=2, **options).stderr.splitlines()
    assert cause in line
    assert "s3cret" not in line
    assert not project.store.exists()


def test_a_run_that_captures_nothing_fails(project, site):
    assert "Nothing was captured" in project.crawl(site.url("/missing"), status=1).stderr
    assert "no address to crawl" in project.crawl("ftp://a.invalid", status=2).stderr


def test_a_browser_that_will_not_start_costs_no_url(project, site):
    site["/"] = "Hello"
    assert "did not start" in project.crawl(site.url(), CHROMIUM_PATH="false", status=1).stderr
    assert project.rows() == []


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """As cron would run it: a page, a missing one and a bad line, with two feeds."""
    project = Project(tmp_path_factory.mktemp("cron"))
    (too_long_for_a_socket := project.folder / ("it's long " * 9)).mkdir()
    project.environment["TMPDIR"] = str(too_long_for_a_socket)
    project.environment["PAGETRUTH_SCREENSHOT_FORMAT"] = "webp"
    with Site() as site:
        site["/"] = PAGE
        done = project.crawl(
            *("not a url", site.url(), site.url("/no")),
            flags=[f"-O{project.folder}/elements.{kind}" for kind in ("jsonl", "csv")],
            PROGRESS_INTERVAL=0.2,
            COOKIES_ENABLED=False,
            DNSCACHE_ENABLED=True,
        )
    project.environment.clear()
    return project, site, done.stderr


def test_a_setting_that_does_not_reach_pages_is_named(crawled):
    *_, log = crawled
    assert "COOKIES_ENABLED has no effect on pages" in log
    assert "DNSCACHE_ENABLED" not in log


def test_cron_gets_plain_lines_and_the_manifest_the_rest(crawled):
    project, site, log = crawled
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
    with forking.start(
        project.command("crawl", "dom", url=site.url()), os.environ, stderr=terminal
    ):
        os.close(terminal)
        with contextlib.suppress(OSError), os.fdopen(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                shown += chunk
    assert b"\x1b[2K" in shown
    assert b"0 done, 1 waiting, 0 failed, 0 fit" in shown
    assert b"1 captured" in shown


def test_feeds_get_one_item_per_element(crawled):
    project, site, _ = crawled
    lines, table = project.folder / "elements.jsonl", project.folder / "elements.csv"
    elements = project.record(project.pages()[site.url()])["elements"]
    items = [json.loads(line) for line in lines.read_text().splitlines()]
    assert [item["tag"] for item in items] == ["html", "body", "p", "button"]
    assert items[2].items() >= (elements[2] | {"url": site.url()}).items()
    _, _, formula, _ = csv.DictReader(table.read_text().splitlines())
    assert formula["text"] == "'=SUM(A1:A9)"
    assert json.loads(formula["box"]) == elements[2]["box"]


def test_the_overlay_command_draws_on_the_screenshot(crawled, tmp_path):
    project, site, _ = crawled
    row, output = project.pages()[site.url()], tmp_path / "drawn.png"
    for page in (site.url(), row["record"], project.store / row["record"]):
        assert project.run("overlay", page, "-o", output).returncode == 0
        assert Image.open(output).getpixel((90, 50)) == (0xE5, 0x32, 0x2D)
        output.unlink()
    assert "has no desktop capture" in project.run("overlay", site.url("/other")).stderr


def test_pages_says_when_there_is_no_index(project):
    result = project.run("pages", fresh=True)
    assert result.returncode == 1
    assert not project.store.exists()
    assert "There is no index" in result.stderr


def test_it_goes_by_the_name_it_is_called_by(tmp_path, monkeypatch):
    def said(*words):
        command = [sys.executable, "-m", "pagetruth", *words]
        return forking.run(command, dict(os.environ), str(tmp_path))

    assert said("--version").stdout == f"pagetruth {__version__}\n"
    overview = said("--help").stdout
    assert "  export " in overview
    assert "scrapy" not in overview.lower()
    assert "Nothing to do: no -a csv, url or sitemap was given" in said("crawl", "dom").stderr
    assert "`pagetruth pages` lists" in said("overlay", "a.invalid").stderr
    monkeypatch.setenv("PAGETRUTH_STORE_URL", "elsewhere")
    assert "Did you mean STORE_URI?" in said("pages").stderr


def test_the_browser_is_sandboxed_for_a_user_who_is_not_root(site):
    site["/"], site["/picture"] = "<img src=/picture>Hello", Answer(delay=600)
    # The interpreter may lie in root's home, so this user may read every file, and no more.
    as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    as_nobody += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        project = Project(Path(folder))
        command = [
            *as_nobody * (os.geteuid() == 0),
            *project.command("crawl", "dom", url=site.url()),
        ]
        environment = os.environ | {"HOME": folder}
        with subprocess.Popen(
            command, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True
        ) as crawl:
            wait_until(lambda: site.hits("/picture") or crawl.poll() is not None)
            assert crawl.poll() is None, crawl.stderr.read()
            confinements = [_confinement(process) for process in processes(crawl, "renderer")]
            site.closing.set()
            log = crawl.stderr.read()
        assert confinements
        assert set(confinements) == {(True, True, True)}
        assert crawl.returncode == 0
        assert "sandbox" not in log
        assert len(project.record_paths()) == 1


def _confinement(process):
    """Whether it is not root's, has its system calls filtered, and has its own process tree."""
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
    )
    ours = Path("/proc/self/status").read_text().partition("NSpid:")[2].splitlines()[0]
    return (
        process.uids().real != 0,
        status["Seccomp"].strip() == "2",
        len(status["NSpid"].split()) > len(ours.split()),
    )


def test_help_that_wraps_after_a_colon_is_not_made_a_heading(tmp_path):
    command = [sys.executable, "-m", "pagetruth", "export", "--help"]
    text = forking.run(command, os.environ | {"COLUMNS": "80"}, str(tmp_path)).stdout
    assert "draw each capture instead of using its screenshot" in " ".join(text.split())
