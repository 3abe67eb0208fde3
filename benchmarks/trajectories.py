"""How many trajectories a crawl keeps, of what kinds and how fast, and what reached the server.

    python -m benchmarks.trajectories FOLDER --app gitea --work /tmp/apps --disposable
    python -m benchmarks.trajectories FOLDER --log access.log -- -a csv=sites.csv
    python -m benchmarks.trajectories FOLDER -- -a archive=sites.wacz

FOLDER gets the store `dataset`, the export `tasks`, `sheets` to judge by eye, and the logs. What
follows `--` is given to the crawl. With neither that nor --app, the store there is reported again.
"""

import argparse
import contextlib
import json
import random
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

from benchmarks.apps import APPS, running
from benchmarks.apps.base import AppError, unused_port
from benchmarks.chat_coverage import Json, lines_of
from benchmarks.request_log import faults_in, logging_relay
from pagetruth import open_dataset
from pagetruth.export.chat.strips import draw_strips
from pagetruth.store.files import FolderStore

_COLUMNS, _ROWS, _WIDTH = 2, 4, 640
"""Of a sheet's screens. A longer trajectory gets a sheet to itself, with one more column."""


def crawl(given: argparse.Namespace, own: list[str]) -> None:
    folder, arguments = given.folder, ["depth=0", f"tasks={given.tasks}"]
    command = ["scrapy", "crawl", "dom"]
    with contextlib.ExitStack() as stack:
        if given.app:
            port, front = unused_port(0), 0 if given.disposable else unused_port(0)
            if front:
                stack.enter_context(logging_relay(front, port, folder / "requests.log"))
            app = stack.enter_context(running(given.app, given.work, port, front=front))
            if front:
                (folder / "requests.log").write_bytes(b"")  # it has our own signing in
            urls = [url for url in app.screens.read_text().split()[1:] if given.only in url]
            random.Random(given.seed).shuffle(urls)
            app.seeds.write_text("\n".join(["url", *urls[: given.pages], ""]))
            command = app.crawl_command()
            arguments.append("open_signed_in=true")
            if given.disposable:
                arguments += ["disposable=true", f"reset={shlex.join(app.reset)}"]
        command += [part for each in arguments for part in ("-a", each)]
        with (folder / "crawl.log").open("w") as log:
            command += ["-s", f"STORE_URI={folder / 'dataset'}", *own]
            if subprocess.run(command, stdout=log, stderr=log).returncode:
                print(f"The crawl did not end well: see {log.name}", file=sys.stderr)


def export(store: Path, folder: Path) -> list[Json]:
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--model", "qwen3-vl", "-s", f"STORE_URI={store}"]
    has_failed = subprocess.run(["scrapy", "export", "tasks", str(folder), *options]).returncode
    return [] if has_failed else lines_of(folder / "tasks.jsonl")


def report(store: Path, exported: int, log: Path) -> None:
    with open_dataset(store) as dataset:
        pages = [(shot.record.links, shot.record.trajectories) for shot in dataset.captures()]
    kept = [each for _, own in pages for each in own]
    typed = [[s.action.text or "" for s in t.steps if s.action.type == "type"] for t in kept]
    dropped, hours = Counter[str](), 0.0
    for run in (json.loads(file.read_bytes()) for file in (store / "meta").glob("*.json")):
        if not run["ended_at"]:
            continue
        started, ended = (datetime.fromisoformat(run[time]) for time in ("started_at", "ended_at"))
        hours += (ended - started).total_seconds() / 3600
        dropped.update(run["counts"]["tasks"]["dropped"])
    lengths = Counter(len(each.steps) for each in kept)
    table = {
        "Kept": f"{len(kept)}, on {sum(bool(own) for _, own in pages)} of {len(pages)} pages",
        "Exported": exported,
        "With typing": f"{sum(map(bool, typed))} ({sum(map(bool, typed)) / (len(kept) or 1):.0%})",
        "That send a form": sum(any(c.type == "sent" for c in each.check) for each in kept),
        "Kinds": _listed(Counter(each.kind.value for each in kept)),
        "Actions": _listed(Counter(step.action.type for each in kept for step in each.steps)),
        "By number of steps": ", ".join(f"{n}: {lengths[n]}" for n in sorted(lengths)),
        "Dropped": _listed(dropped),
        "Kept an hour": f"{len(kept) / hours:.0f}, over {hours * 60:.1f} minutes"
        if hours
        else "unknown, like the dropped: the crawl was killed",
    }
    print("\n| | |\n| --- | --- |", *(f"| {n} | {value} |" for n, value in table.items()), sep="\n")
    if log.exists():
        links = {link for own, _ in pages for link in own}
        faults = faults_in(log, (text for own in typed for text in own), links)
        requests = len(log.read_bytes().splitlines())
        print(f"\nOf {requests:,} requests, not GET or with typed text: {faults.total()}")
        print(*(f"  {count} x {fault}" for fault, count in faults.most_common()), sep="\n")


def draw_sheets(export: Path, tasks: list[Json], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    sheets: list[list[Json]] = []
    for task in sorted(tasks, key=_rows, reverse=True):
        fitting = (own for own in sheets if sum(map(_rows, [*own, task])) <= _ROWS)
        if (sheet := next(fitting, None)) is None:
            sheets.append(sheet := [])
        sheet.append(task)
    listed: list[str] = []
    for number, sheet in enumerate(sheets, 1):
        own = [
            task | {"goal": f"{n}. {task['goal']}"} for n, task in enumerate(sheet, len(listed) + 1)
        ]
        listed += [f"{number:02}\t{task['goal']}\t{task['id']}\t{task['url']}\n" for task in own]
        columns = _COLUMNS + (_rows(sheet[0]) > _ROWS)
        draw_strips(FolderStore(export), own, columns, _WIDTH).save(
            folder / f"{number:02}.png", compress_level=1
        )
    (folder / "goals.tsv").write_text("".join(listed), "utf-8")
    print(f"\n{len(tasks)} trajectories on {len(sheets)} sheets in {folder}")


def _rows(task: Json) -> int:
    return len(task["steps"]) // _COLUMNS + 1


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common()) or "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--tasks", type=int, default=5, help="The most for each page (5)")
    parser.add_argument("--app", choices=APPS, help="Crawl one page of each of its kinds of screen")
    parser.add_argument("--work", type=Path, help="Where the application is installed")
    parser.add_argument("--disposable", action="store_true", help="Send forms, and reset it")
    parser.add_argument("--pages", type=int, help="Take only this many of its pages, at random")
    parser.add_argument("--only", default="", help="Take only its URLs that contain this")
    parser.add_argument("--log", type=Path, help="Another server's log, of METHOD URL BODY lines")
    parser.add_argument("--sheets", type=int, default=50, help="How many to draw (50)")
    parser.add_argument("--seed", type=int, default=0, help="Random seed for pages and sheets")
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    given, own = parser.parse_args(words[:end]), words[end + 1 :]
    store, tasks = given.folder / "dataset", given.folder / "tasks"
    if bool(given.app) != bool(given.work):
        parser.error("--app and --work each need the other.")
    if not given.app and (given.disposable or given.pages or given.only):
        parser.error("--disposable, --pages and --only are for --app.")
    if bool(given.app or own) == store.exists():
        parser.error(
            f"Give a new folder and what to crawl, or only a folder that has {store.name}."
        )
    if not store.exists():
        given.folder.mkdir(parents=True, exist_ok=True)
        try:
            crawl(given, own)
        except AppError as error:
            sys.exit(f"Error: {error}")
    exported = export(store, tasks)
    report(store, len(exported), given.log or given.folder / "requests.log")
    chosen = random.Random(given.seed).sample(exported, min(given.sheets, len(exported)))
    draw_sheets(tasks, chosen, given.folder / "sheets")


if __name__ == "__main__":
    main()
