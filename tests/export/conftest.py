import itertools
from types import SimpleNamespace

import pytest

from pagetruth.store.captures import decode_image, load_capture
from pagetruth.store.dataset import Dataset
from tests.export.exporting import MadeUpDataset
from tests.support.project import Project
from tests.support.targets import png
from tests.support.web import ROOT, Answer, Site

ADULT = """<meta name=RATING content=RTA-5042-1996-1400-1577-RTA><h1>Late</h1>
<div style="display:flex;gap:90px"><p>Left one<br>Left two<p>Right</div>
<br><button>Enter</button>"""


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """One crawl, with states and archives, of a page that has some of everything."""
    project, numbers = Project(tmp_path_factory.mktemp("shop")), itertools.count()
    with Site() as site, Site() as other:
        page = (ROOT / "tests" / "export" / "shop.html").read_text()
        site["/"], site["/late"] = page.replace("/shop.css", other.url("/shop.css")), ADULT
        other["/shop.css"] = Answer(
            ":root { --brand:#246; --unused:1 } h1 { color:#630 }", kind="text/css"
        )
        site["/imported.css"] = Answer("h1 { color:blue; letter-spacing:3px }", kind="text/css")
        for colour in ("ff0000", "00ff00", "0000ff"):
            site[f"/{colour}.png"] = png(colour)
        urls = site.url(), site.url("/late")
        project.crawl(*urls, depth=0, states="open", ARCHIVE=True, ALLOWED_NETWORKS="127.0.0.0/8")

    def export(kind, *flags, status=0):
        folder = project.folder / f"export-{next(numbers)}"
        done = project.run("export", kind, folder, "--split=1,0,0", "--include-unfit", *flags)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stderr if status else folder

    with Dataset.at(project.store) as dataset:
        capture = load_capture(dataset.store, project.pages()[urls[0]]["record"])
        yield SimpleNamespace(
            export=export,
            dataset=dataset,
            capture=capture,
            image=decode_image(capture.screenshot),
            by_id={e.attributes.get("id"): e for e in capture.record.elements},
        )


@pytest.fixture
def dataset(project):
    return MadeUpDataset(project)
