"""Capture the labelled pages and broken copies of them, and train the shipped model."""

import argparse
import csv
import subprocess
import sys
from pathlib import Path

import numpy as np

from classifier.features import extract_features
from classifier.recipe.damage import DAMAGES
from classifier.recipe.sites import seal_network, serving
from classifier.training import Example, held_out_scores, train
from pagestore.captures import load_capture
from pagestore.files import FolderStore
from pagestore.index import open_index

_HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders with a folder per site")
    parser.add_argument("--work", type=Path, required=True, help="where the captures are kept")
    args = parser.parse_args()
    seal_network()

    folders = sorted(site for corpus in args.corpora for site in corpus.iterdir() if site.is_dir())
    with serving(folders) as origins, (_HERE / "labels.csv").open() as labels:
        wanted: dict[str, tuple[str, bool]] = {}
        for row in csv.DictReader(labels):
            url, fit = f"{origins[row['site']]}/{row['page']}", row["label"] == "fit"
            wanted[url] = (row["site"], fit)
            wanted |= {f"{url}?damage={name}": (row["site"], False) for name in DAMAGES if fit}
        _capture(list(wanted), args.work)

    store = FolderStore(args.work)
    examples = [
        Example(*wanted[page.row.url], extract_features(load_capture(store, page.row.record)))
        for page in open_index(str(args.work / "index.sqlite")).pages()
        if page.row.record and page.row.url in wanted
    ]
    train(examples).save_model(_HERE.parent / "shipped" / "model.json")
    fit = np.array([example.fit for example in examples])
    passed = held_out_scores(examples) >= 0.5
    print(f"{len(examples)} captures. On unseen sites, {passed[fit].mean():.3f} of fit pages pass")
    print(f"and {1 - passed[~fit].mean():.3f} of unfit pages are refused.")


def _capture(urls: list[str], work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    (work / "pages.txt").write_text("\n".join(urls))
    settings = [f"STORE_URI={work}", "SCORER_URI=none", "DOWNLOAD_DELAY=0"]
    command = [sys.executable, "-m", "scrapy", "crawl", "dom", "-a", f"csv={work / 'pages.txt'}"]
    subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)


if __name__ == "__main__":
    main()
