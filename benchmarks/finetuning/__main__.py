"""Tunes SmolVLM-256M on two applications, and scores it on their held-out pages and on a third.

    python -m benchmarks.finetuning FOLDER --work /tmp/apps

It needs the `finetune` extra. What FOLDER has already is not made again, so the same command
resumes. `--split val` is for choosing the options, and `test` for reporting.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.applications import KNOWN, NEW, crawl_all
from benchmarks.chat_coverage import Json
from benchmarks.finetuning.controls import commonest_place, with_wrong_screens
from benchmarks.finetuning.server import BATCH, Answerer, serving
from benchmarks.finetuning.smolvlm import MODEL, smolvlm
from pagetruth.evaluate.wording import percent, points, span

_PORT = 8700
_ROWS = "--model normalized --tasks point --turns 6 --split-by page"


def exported(folder: Path, apps: dict[str, tuple[int, int]], work: Path, shares: str) -> Path:
    store, chat = folder / "dataset", folder / "chat"
    if not chat.exists():
        crawl_all(apps, work, store)
        options = [*_ROWS.split(), "--split", shares, "-s", f"STORE_URI={store}"]
        subprocess.run(["scrapy", "export", "chat", chat, *options], check=True)
    return chat


def tuned(chat: Path, run: Path, given: argparse.Namespace) -> str:
    if not (run / "model").exists():
        options = {
            "export": chat,
            "output_dir": run,
            "model": given.start,
            "longest_edge": given.pixels,
            "feature_cache": given.folder / "features",
            "num_train_epochs": given.epochs,
            "learning_rate": given.learning_rate,
            "pad_to_multiple_of": 16,  # the CPU's kernels are prepared once for each shape
            "logging_steps": 50,
        }
        words = [f"--{name}={value}" for name, value in options.items()]
        # Otherwise glibc returns each large tensor to the kernel, which must map it again.
        kept = {"MALLOC_MMAP_THRESHOLD_": str(2**32), "MALLOC_TRIM_THRESHOLD_": str(2**33)}
        command = [sys.executable, "-m", "examples.finetune", *words]
        subprocess.run(command, check=True, env=os.environ | kept)
    return str(run / "model")


def score(answer: Answerer, chat: Path, split: str, output: Path, against: Path | None) -> Json:
    if not (output / "report.json").exists():
        with serving(answer, _PORT) as endpoint:
            options = {"endpoint": endpoint, "served-model": output.name, "output": output}
            options |= {"split": split, "concurrency": str(BATCH), "against": against or ""}
            words = [f"--{name}={value}" for name, value in options.items() if value]
            subprocess.run(["scrapy", "evaluate", chat, *words], check=True)
    report: Json = json.loads((output / "report.json").read_bytes())
    return report


def show(title: str, reports: dict[str, Json]) -> None:
    def figure(tally: Json | None, name: str = "accuracy") -> str:
        if not tally:
            return ""
        value = percent(tally[name]) if name == "accuracy" else points(tally[name])
        return f"{value} ({span(tally['interval']) or 'too few pages'})"

    print(f"\n| {title} | All rows | Seen in train | New | Minus after |\n|{' --- |' * 5}")
    for name, report in reports.items():
        parts = report["by"].get("seen_in_train", {})
        cells = [name, *map(figure, [report, parts.get("seen"), parts.get("new")])]
        print("|", " | ".join([*cells, figure(report["against"], "difference")]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--work", type=Path, required=True, help="Where applications are installed")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--run", default="tuned", help="A folder for this training (tuned)")
    parser.add_argument("--start", default=MODEL, help="The model to go on from")
    parser.add_argument("--pixels", type=int, default=512, help="A screen's longer side (512)")
    parser.add_argument("--epochs", type=float, default=5, help="Passes over the rows (5)")
    parser.add_argument("--learning-rate", type=float, default=4e-4, help="At its peak (4e-4)")
    given = parser.parse_args()
    known = exported(given.folder / "known", KNOWN, given.work, "70,10,20")
    sets = {"Held-out pages": (known, given.split)}
    if given.split == "test":
        new = exported(given.folder / "new", NEW, given.work, "0,0,100")
        sets["Held-out application"] = new, "test"
    run = given.folder / given.run
    after, before = smolvlm(tuned(known, run, given), given.pixels), smolvlm(MODEL, given.pixels)
    tables = {}
    for title, (chat, split) in sets.items():
        reports = run / f"{chat.parent.name}-{split}"
        models = {
            "after": after,
            "before": before,
            "wrong-screenshot": with_wrong_screens(after, chat, split),
            "commonest-place": commonest_place(known, chat, split),
        }
        first = reports / "after" / "report.json"
        tables[title] = {
            name: score(answer, chat, split, reports / name, None if name == "after" else first)
            for name, answer in models.items()
        }
    for title, table in tables.items():
        show(title, table)


if __name__ == "__main__":
    main()
