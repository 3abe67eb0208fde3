"""Capture the planned pages, write the feature table, and train the shipped model from it."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from classifier.examples import Example, shipped_examples, write_examples
from classifier.features import extract_features
from classifier.metrics import element_count_scores, measure
from classifier.recipe.plan import Planned, plan
from classifier.recipe.sites import seal_network, serving
from classifier.training import folds_of, train
from pagestore.captures import load_capture
from pagestore.files import FolderStore
from pagestore.index import open_index

_SHIPPED = Path(__file__).parents[1] / "shipped"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpora",
        type=Path,
        nargs="*",
        help="folders with a folder per site; with none, the table is used as it is",
    )
    parser.add_argument("--work", type=Path, default=Path("dataset"), help="the captures' store")
    args = parser.parse_args()
    if args.corpora:
        seal_network()
        examples = sorted(_captured(args.corpora, args.work), key=lambda e: (e.page, e.viewport))
        with (_SHIPPED / "features.csv").open("w", encoding="utf-8") as table:
            write_examples(examples, table)

    examples = shipped_examples()
    model, scores = train(examples)
    (_SHIPPED / "model.json").write_bytes(model.content)
    for source in ("real", "constructed"):
        chosen = [n for n, example in enumerate(examples) if example.source == source]
        some = [examples[n] for n in chosen]
        baseline = element_count_scores(some, folds_of(examples)[chosen])
        for name, values in (("model", scores[chosen]), ("element count", baseline)):
            found = measure([example.fit for example in some], values)._asdict()
            print(f"{source}, {name}:", ", ".join(f"{k} {v:.4g}" for k, v in found.items()))


def _captured(corpora: list[Path], work: Path) -> Iterator[Example]:
    folders = sorted(site for corpus in corpora for site in corpus.iterdir() if site.is_dir())
    wanted: dict[tuple[str, str], Planned] = {}
    with serving(folders) as origins:
        for planned in plan({folder.name: folder for folder in folders}):
            wanted[f"{origins[planned.site]}/{planned.path}", planned.viewport] = planned
        for viewport in sorted({viewport for _, viewport in wanted}):
            _crawl([url for url, seen_at in wanted if seen_at == viewport], viewport, work)

    for page in open_index(str(work / "index.sqlite")).pages():
        if page.row.record and (known := wanted.get((page.row.url, page.row.viewport))):
            capture = load_capture(FolderStore(work), page.row.record)
            yield Example(
                page=f"{known.site}/{known.path}",
                viewport=known.viewport,
                group=known.group,
                source="constructed" if known.is_constructed else "real",
                fit=not known.reason,
                reason=known.reason,
                elements=len(capture.record.elements),
                features=extract_features(capture),
            )


def _crawl(urls: list[str], viewport: str, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    (work / "pages.txt").write_text("\n".join(["url", *urls]))
    arguments = [f"csv={work / 'pages.txt'}", f"viewports={viewport}", "depth=0"]
    settings = [f"STORE_URI={work}", "SCORER_URI=none", "DOWNLOAD_DELAY=0"]
    settings += ["ALLOWED_NETWORKS=127.0.0.0/8", "CONCURRENT_REQUESTS_PER_DOMAIN=8"]
    command = [sys.executable, "-m", "scrapy", "crawl", "dom", *(f"-a{a}" for a in arguments)]
    subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)


if __name__ == "__main__":
    main()
