"""Crawling the planned pages, and turning their captures into examples."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from classifier.examples import Example
from classifier.features import extract_features
from classifier.recipe.plan import PlannedPage, plan
from classifier.recipe.sites import serving
from classifier.recipe.sources import sources
from pagetruth.store.captures import Capture, load_capture
from pagetruth.store.files import FolderStore
from pagetruth.store.index import open_index

_SETTINGS = (
    "SCORER_URI=none",
    "ALLOWED_NETWORKS=127.0.0.0/8",
    "DOWNLOAD_DELAY=0",
    "CONCURRENT_REQUESTS_PER_DOMAIN=8",
    "PAGE_DEADLINE=120",
    # The saved sites are served from this machine, with whatever robots.txt was saved.
    "ROBOTSTXT_OBEY=False",
    "RESPECT_OPT_OUT=False",
)


def captured(folders: list[Path], work: Path) -> Iterator[Example]:
    """Crawl the folders and yield examples, also for recorded sites already in `work`."""
    served: dict[tuple[str, str], PlannedPage] = {}
    replayed: dict[tuple[str, str], PlannedPage] = {}
    with serving(folders) as origins:
        for page in plan({folder.name: folder for folder in folders}):
            if page.site in origins:
                served[f"{origins[page.site]}/{page.path}", page.viewport] = page
            elif source := sources().get(page.site):
                replayed[f"https://{source.host}/{page.path}", page.viewport] = page
        for viewport in sorted({viewport for _, viewport in served}):
            _crawl([url for url, seen_at in served if seen_at == viewport], viewport, work)

    wanted = served | replayed
    for stored in open_index(str(work / "index.sqlite")).pages():
        row = stored.row
        if row.record and (known := wanted.get((row.url, row.viewport))):
            yield example_of(known, load_capture(FolderStore(work), row.record))


def example_of(page: PlannedPage, capture: Capture) -> Example:
    return Example(
        page=f"{page.site}/{page.path}",
        viewport=page.viewport,
        group=page.group,
        source="constructed" if page.is_constructed else "real",
        fit=not page.reason,
        reason=page.reason,
        elements=len(capture.record.elements),
        features=extract_features(capture),
    )


def _crawl(urls: list[str], viewport: str, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    (work / "pages.txt").write_text("\n".join(["url", *urls]))
    arguments = [f"csv={work / 'pages.txt'}", f"viewports={viewport}", "depth=0"]
    settings = [f"STORE_URI={work}", *_SETTINGS]
    command = [sys.executable, "-m", "scrapy", "crawl", "dom", *(f"-a{a}" for a in arguments)]
    subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)
