"""The benchmarks that users run on pages of their own."""

import re
import subprocess
import sys

from tests.support.web import ROOT, rich_page

COVERED = """<div style="position:relative"><p>Words that nobody sees</p>
<div style="position:absolute;inset:0;background:#123"></div></div>"""


def run(*words):
    command = [sys.executable, "-m", *map(str, words)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


def test_accuracy_and_speed_are_measured_on_an_archive(project, site):
    site["/"] = rich_page() + COVERED * 4
    project.crawl(site.url(), depth=0, ARCHIVE=True)
    asked = len(site.log)

    said = run("benchmarks.accuracy", "--archive", project.store, "--sample", 99)
    [(ours, labels), (plain, more)] = re.findall(r"precision ([\d.]+) of (\d+)", said)
    assert float(ours) == 1
    assert int(more) - int(labels) == 4
    assert int(labels) > 10
    assert float(plain) < 1

    said = run("benchmarks.speed", "--archive", project.store)
    assert re.findall(r"(\w+): 1 of 1 pages", said) == ["baseline", "floor", "default"]
    assert site.log[asked:] == []
