"""Fills a dataset with generated pages of switches, tabs, dialogs and other rare classes.

    python -m benchmarks.widgets dataset --pages 100 --libraries libraries

The same seeds give the same pages, and those that the dataset has are not captured again. A page on
which `--classes visual` misses a widget's intended class is reported and left out.
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pagetruth
from benchmarks.apps.base import AppError, npm_install
from benchmarks.widgets.articles import ICONS, article_for
from benchmarks.widgets.check import verdicts
from benchmarks.widgets.pages import KITS, RARE, Page, page_for

_GOAL = 2000


def installed(folder: Path) -> Path:
    """Only this needs a network, and only once."""
    done = folder / "installed"
    packages = [*(kit["package"] for kit in KITS.values() if "package" in kit), ICONS]
    if not done.exists() or done.read_text().split() != packages:
        folder.mkdir(parents=True, exist_ok=True)
        npm_install(folder.resolve(), packages)
        done.write_text("\n".join(packages))
    return folder / "node_modules"


def fill(
    store: str,
    seeds: range,
    libraries: Path | None,
    make: Callable[[int, Path | None], Page] = page_for,
) -> None:
    meant, right, kept, captured = Counter[str](), Counter[str](), Counter[str](), 0
    with (
        pagetruth.open_dataset(store, create=True) as dataset,
        pagetruth.Capturer(popups="keep", consent="keep") as capturer,
    ):
        known = {shot.record.url for shot in dataset.captures()}
        for seed in seeds:
            page = make(seed, libraries)
            if page.url in known:
                continue
            try:
                shot = capturer.capture_html(page.html, base_url=page.url, viewport=page.viewport)
            except pagetruth.CaptureError as error:
                print(f"Left out {page.url}: {error}")
                continue
            captured += 1
            judged = list(verdicts(shot))
            meant.update(look for each in judged for look in each.meant)
            right.update(look for each in judged if each.meant == each.found for look in each.meant)
            if wrong := {f"{v.kind} gave {v.found}" for v in judged if v.meant != v.found}:
                print(f"Left out {page.url}: {'; '.join(sorted(wrong))}")
            else:
                dataset.add(shot)
                kept.update(["page", *(look for each in judged for look in each.meant)])
    print(f"Captured {captured:,} pages and added {kept['page']:,}")
    print(f"{'Class':<13} {'Meant':>6} {'Right':>6} {'Added':>6}  Pages for {_GOAL:,}")
    for look in RARE:
        needed = f"{math.ceil(_GOAL * captured / kept[look]):,}" if kept[look] else "-"
        print(f"{look:<13} {meant[look]:>6,} {right[look]:>6,} {kept[look]:>6,}  {needed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("store", help="A dataset, which is created if there is none")
    parser.add_argument("--pages", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0, help="The first page's. The next has +1.")
    parser.add_argument("--libraries", type=Path, help="Also use libraries, installed here by npm")
    parser.add_argument("--articles", action="store_true", help="Prose, lists, icons and forms")
    given = parser.parse_args()
    try:
        libraries = installed(given.libraries) if given.libraries else None
        seeds = range(given.seed, given.seed + given.pages)
        fill(given.store, seeds, libraries, article_for if given.articles else page_for)
    except (AppError, pagetruth.InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
