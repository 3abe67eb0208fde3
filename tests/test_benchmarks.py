"""The benchmarks that users run on pages of their own."""

import os
import re
import sys

from tests.support import forking

SHOWN = "<h1>Breads</h1><img src=/loaf.svg width=90>" + "<p>Baked today, with rye</p>" * 10
COVERED = """<div style="position:relative"><p>Words that nobody sees</p>
<div style="position:absolute;inset:0;background:#123"></div></div>"""


def run(*words):
    done = forking.run([sys.executable, "-m", *map(str, words)], os.environ)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_accuracy_and_speed_are_measured_on_an_archive(project, site):
    site["/"] = SHOWN + COVERED * 4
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
