"""Makes a detector that ships with Pagetruth: captures pages, exports them, trains and packs.

    python -m benchmarks.detectors sketch FOLDER
    python -m benchmarks.detectors screenshot FOLDER --clones CLONES

It needs npm, Debian 12's package lists, and the extras `detector` and `sketch`. The same command
resumes.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.applications import KNOWN, crawl_all
from pagetruth.detector.checkpoints import SHIPPED, load, pack
from pagetruth.export.report import SUMMARY


class Recipe(NamedTuple):
    sites: list[str]
    widget_pages: int
    articles: int
    applications: dict[str, tuple[int, int]]
    export: str
    steps: int


_RECIPES = {
    "sketch": Recipe(["train"], 1200, 0, {}, "--style sketch --variants 2", 6000),
    "screenshot": Recipe(
        ["train", "manuals", "saved"], 4000, 1200, KNOWN, "--classes visual --tiles --states", 34000
    ),
}
# A theme often lacks its fonts or pictures, but its labels still match its pixels.
_EVERY_PAGE = "--split 100,0,0 --per-site 1000 --include-unfit --include-incomplete"


def run(module: str, *words: object) -> None:
    subprocess.run([sys.executable, "-m", module, *map(str, words)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("name", choices=_RECIPES)
    parser.add_argument("folder", type=Path, help="For the sites, the captures and the training")
    parser.add_argument("--clones", type=Path, help="Saved sites, each as OWNER+NAME/repo")
    given = parser.parse_args()
    recipe, own = _RECIPES[given.name], given.folder.resolve() / given.name
    if ("saved" in recipe.sites) != bool(given.clones):
        parser.error("`screenshot` needs --clones, and `sketch` does not take it")
    store, export, model = own / "dataset", own / "export", own / "model"
    if not (export / SUMMARY).exists():
        for use in recipe.sites:
            clones = ["--clones", given.clones] * (use == "saved")
            run("benchmarks.detectors.sites", given.folder / "sites", store, "--use", use, *clones)
        libraries = ["--libraries", given.folder / "libraries"]
        run("benchmarks.widgets", store, "--pages", recipe.widget_pages, *libraries)
        if recipe.articles:
            run("benchmarks.widgets", store, "--articles", "--pages", recipe.articles, *libraries)
        crawl_all(recipe.applications, given.folder / "applications", store)
        options = [*recipe.export.split(), *_EVERY_PAGE.split(), "-s", f"STORE_URI={store}"]
        run("pagetruth", "export", "coco", export, *options)
    run("pagetruth.detector", "train", export, model, "--steps", recipe.steps)
    pack(load(model)[0], SHIPPED / given.name)


if __name__ == "__main__":
    main()
