"""The manual's examples, run as they are written, and its tables against the program."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from scrapy.settings import default_settings

from crawler import settings
from crawler.config.reference import ARGUMENTS, SETTINGS
from pagetruth.records.outcomes import Reason
from tests.support.web import ROOT, rich_page

VENV = Path(sys.executable).parent


def manual(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def blocks(name, language, site):
    text = manual(name).replace("https://example.com", site.url(""))
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


def run(command, folder, environment=None):
    environment = environment or os.environ | {"PATH": f"{VENV}:{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_python_guide(site, tmp_path):
    site["/"] = rich_page()
    with tarfile.open(ROOT / "tests" / "release" / "fbbe643.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "store").rename(tmp_path / "dataset")
    (tmp_path / "guide.py").write_text("\n".join(blocks("python", "python", site)))
    printed = run("python guide.py", tmp_path).stdout
    for expected in ["Breads (", "http_error 404", "[<Shot ", "'From seven'", "8484/ 0.9"]:
        assert expected in printed
    assert ((tmp_path / "overlay.png").exists(), len(list(tmp_path.glob("buttons/*")))) == (True, 6)


def test_the_guide_to_states(site, tmp_path):
    site["/"] = "<details><summary>Opening hours</summary>From seven until noon</details>"
    (tmp_path / "guide.py").write_text("\n".join(blocks("states", "python", site)))
    assert "open accordion [Action(type='click'" in run("python guide.py", tmp_path).stdout


def test_the_guide_to_extending(site, tmp_path):
    site["/"], site["/plain"] = rich_page("/plain"), "No heading"
    site["/hours"] = "<details><summary>Hours</summary><p>From seven</details>"
    (tmp_path / "mine.py").write_text("\n".join(blocks("extending", "python", site)))
    pipeline, spider = blocks("extending", "sh", site)
    announced = run(pipeline, tmp_path).stdout.splitlines()
    assert announced == [f"{site.url()} captured None", f"{site.url('/plain')} skipped dropped"]
    run(spider, tmp_path)
    assert json.loads((tmp_path / "hours.jsonl").read_text())["hours"] == "From seven"


def test_the_cron_line_works_in_crons_environment_and_prints_nothing(site, tmp_path):
    site["/"] = "Hello"
    (tmp_path / "sites.csv").write_text(site.url())
    (line,) = re.findall(r"(?m)^    17 2 \* \* \* +(.*)", manual("service"))
    line = line.replace("/opt/pagetruth/.venv/bin", str(VENV)).replace("/data", str(tmp_path))
    crons = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "SHELL": "/bin/sh"}
    crons |= {name: os.environ[name] for name in ["PAGETRUTH_CHROMIUM_PATH"] if name in os.environ}
    done = run(line, tmp_path, crons)
    assert (done.stdout, done.stderr, len(list(tmp_path.glob("set/data/*/*.png")))) == ("", "", 1)


def test_help_and_manual_name_every_argument_setting_and_reason(tmp_path):
    shown = run("pagetruth crawl --help", tmp_path).stdout
    assert ("pagetruth crawl [options]" in shown, "scrapy" in shown.lower()) == (True, False)
    scrapys = set(vars(default_settings))
    assert set(settings.declared_names) - scrapys == SETTINGS.keys() - scrapys
    tables = manual("settings") + manual("seed-lists")
    for name in [*ARGUMENTS, *SETTINGS]:
        assert re.search(rf"(?m)^  {name} ", shown), name
        assert re.search(rf"(?m)^\| (`\w+`, )*`{name}`", tables), name
    assert [reason for reason in Reason if f"| `{reason}` |" not in manual("crawling")] == []
