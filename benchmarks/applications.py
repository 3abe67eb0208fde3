"""What one real application gives as a training set: its kinds of screen, controls and splits.

    python -m benchmarks.applications gitea FOLDER --work /tmp/apps

FOLDER gets the store `dataset`, the export `chat` and `crawl.log`. Without --work nothing is
crawled: the store that is there is exported and reported again.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks import chat_coverage
from benchmarks.apps import APPS, kind_of, running
from benchmarks.apps.base import AppError
from benchmarks.chat_coverage import Json, holds, lines_of

# The pages and the port of each. A page's split depends on its URL, so the ports are fixed.
KNOWN = {"gitea": (110, 8701), "wagtail": (70, 8702)}
"""Those that models are trained on."""
NEW = {"react-admin": (20, 8703)}
_DATE = re.compile(r"\d:\d\d|\b(19|20)\d\d\b")


def crawl(name: str, work: Path, store: Path, *own: str, port: int = 0) -> None:
    arguments = [part for each in ["depth=3", "open_signed_in=true", *own] for part in ("-a", each)]
    with running(name, work, port) as app, (store.parent / "crawl.log").open("a") as log:
        command = [*app.crawl_command(), *arguments, "-s", f"STORE_URI={store}"]
        if subprocess.run(command, stdout=log, stderr=log).returncode:
            raise AppError(f"the crawl failed: see {log.name}")


def crawl_all(apps: dict[str, tuple[int, int]], work: Path, store: Path) -> None:
    store.parent.mkdir(parents=True, exist_ok=True)
    for name, (pages, port) in apps.items():
        own = ["states=scroll,open", "states_per_page=3", f"pages_per_site={pages}"]
        crawl(name, work, store, *own, port=port)


def export(store: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--model", "qwen3-vl", "--states", "-s", f"STORE_URI={store}"]
    if subprocess.run(["scrapy", "export", "chat", str(folder), *options]).returncode:
        raise AppError("the export failed")


def kind_of_state(record: Json, folder: Path) -> str:
    """Told with no code of the crawler: a tooltip by what it hangs on, others by their words."""
    state = record["state"]
    words = " ".join(filter(None, (record["elements"][n]["text"] for n in state["appeared"])))
    if (state["kind"], state["widget"]) != ("hover", "tooltip"):
        return " ".join([state["widget"] or "", *re.findall(r"[^\W\d]+", words)])
    if _DATE.search(words):
        return "tooltip with a date"
    point = state["actions"][0]["point"]
    elements = json.loads((folder / f"{state['before']}.json").read_bytes())["elements"]
    under = [e for e in elements if e["visible_box"] and holds(e["visible_box"], *point)]
    roles = [e["role"] for e in under if e.get("click")] or ["plain"]
    faces = [e["category"] for e in under if e["category"] in {"icon", "image"}] or ["text"]
    return f"tooltip on {roles[-1]} {faces[-1]}"


def report(name: str, store: Path, chat: Path) -> None:
    urls, states = set(), {"hover": Counter[tuple[str, str]](), "open": Counter[tuple[str, str]]()}
    for file in (store / "data").rglob("*.json"):
        record = json.loads(file.read_bytes())
        urls.add(record["url"])
        if (state := record.get("state")) and state["kind"] in states:
            kind = kind_of_state(record, file.parent)
            states[state["kind"]][record["viewport"]["name"], kind] += 1
    kinds = Counter(kind_of(name, url) for url in urls)
    sources = lines_of(chat / "sources.jsonl")
    exported = {kind_of(name, source["url"]) for source in sources} - {None}
    summary = json.loads((chat / "export.json").read_bytes())
    rows = ", ".join(f"{summary['rows'].get(split, 0):,}" for split in summary["splits"])
    seen = ", ".join(f"{count:,}" for count in summary["seen_in_train"].values())

    print(f"\n| | {name} |\n| --- | --- |")
    print(
        f"| Kinds of screen | {len(kinds.keys() - {None})} in {len(urls)} pages;"
        f" {len(exported)} in the export |"
    )
    print(f"| Rows in train, val, test | {rows} |\n| Of those held out, seen in train | {seen} |")
    for action, found in states.items():
        commonest = [f"{n} ({kind[:50]}, {size})" for (size, kind), n in found.most_common(1)]
        most = f"; most of one kind: {commonest[0]}" if commonest else ""
        print(f"| {action.capitalize()} states | {found.total()}{most} |")
    repeated = [f"{kind or 'no screen'} {n}" for kind, n in kinds.items() if n > 1 or not kind]
    print(f"\nPages that add no kind: {'; '.join(sorted(repeated)) or 'none'}\n")
    chat_coverage.report(store, chat)


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("name", choices=APPS)
    parser.add_argument("folder", type=Path, help="For the store and the export")
    parser.add_argument("--work", type=Path, help="Crawl the application that is installed here")
    parser.add_argument("--pages", type=int, default=35, help="The crawl's pages_per_site")
    given = parser.parse_args()
    store, chat = (given.folder.resolve() / part for part in ("dataset", "chat"))
    if given.work and store.exists():
        parser.error(f"{store} exists. Give a new folder, or leave out --work to report again.")
    if not (given.work or store.exists()):
        parser.error(f"{store} does not exist. Give --work to crawl.")
    try:
        if given.work:
            given.folder.mkdir(parents=True, exist_ok=True)
            own = ["viewports=desktop,mobile", "states=all", f"pages_per_site={given.pages}"]
            crawl(given.name, given.work, store, *own)
        export(store, chat)
    except AppError as error:
        sys.exit(f"Error: {error}")
    report(given.name, store, chat)


if __name__ == "__main__":
    main()
