"""A long crawl of real pages with faults injected throughout. Does it lose or repeat any?"""

import argparse
import contextlib
import itertools
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from scrapy.crawler import Crawler

from benchmarks.support import in_turn, megabytes, pages_of, site_folders, wait_until
from classifier.recipe.sites import seal_network, serving
from pagetruth.store.files import FolderStore
from pagetruth.store.index import open_index

BAD_PAGES = {
    "loop": "<script>for (;;);</script>",
    "hog": "<script>const a = []; for (;;) a.push(new Uint8Array(1e7).fill(1))</script>",
    "scroll": "<body><script>const grow = () => document.body.innerHTML += '<p>More'.repeat(99);"
    "grow(); onscroll = grow</script>",
    "popups": "Hello<script>setInterval(() => open('/'), 50)</script>",
    "redirects": "<script>location.search = Math.random()</script>",
    "elements": "<body><script>document.body.innerHTML = '<i></i>'.repeat(200000)</script>",
}
_BAD_EVERY = 150
_FAULT_SECONDS = 25
_SAMPLE_SECONDS = 3
_HANG, _HANG_SECONDS = "hang", 20
"""Longer than a lease lasts."""
_MARKS = {"renderer": "--type=renderer", "browser": "--remote-debugging", "driver": "run-driver"}


class HangingStore:
    """An extension that makes every write wait while the store has a file named `hang`."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "HangingStore":
        put = FolderStore.put

        def put_when_able(self: FolderStore, key: str, data: bytes) -> None:
            wait_until(lambda: not (self.root / _HANG).exists())
            put(self, key, data)

        FolderStore.put = put_when_able  # type: ignore[method-assign]
        return cls()


class Soak:
    def __init__(self, work: Path, urls: list[str]) -> None:
        self.store, self.urls, self.rng = work / "store", urls, random.Random(0)
        self.faults: Counter[str] = Counter()
        self.memory: list[tuple[float, float]] = []
        """The share done, and the megabytes of the whole process tree."""
        (work / "sites.csv").write_text("\n".join(["url", *urls]))
        settings = [f"STORE_URI={self.store}", "ALLOWED_NETWORKS=127.0.0.0/8", "DOWNLOAD_DELAY=0"]
        settings.append('EXTENSIONS={"benchmarks.soak.HangingStore": 0}')
        self.command = [sys.executable, "-m", "scrapy", "crawl", "dom", "-adepth=0"]
        self.command += [f"-acsv={work / 'sites.csv'}", *(f"--set={s}" for s in settings)]

    def run(self) -> None:
        while True:
            with subprocess.Popen(self.command, start_new_session=True) as crawl:
                if not self._disturb(crawl):
                    break
        if crawl.returncode:
            sys.exit(f"The crawl ended with status {crawl.returncode}")

    def _disturb(self, crawl: "subprocess.Popen[bytes]") -> bool:
        """True if it stopped the crawl."""
        root, next_fault = psutil.Process(crawl.pid), time.monotonic() + _FAULT_SECONDS
        while crawl.poll() is None:
            time.sleep(_SAMPLE_SECONDS)
            done = sum(1 for _ in self.store.glob("data/*/*.json")) / len(self.urls)
            self.memory.append((done, megabytes(root)))
            if time.monotonic() < next_fault:
                continue
            next_fault = time.monotonic() + _FAULT_SECONDS * self.rng.uniform(0.5, 1.5)
            # Only in the first fifth, or a restart would hide any growth in memory after it.
            stops = ["SIGKILL", "SIGKILL", "SIGKILL", "SIGTERM"] * (done < 0.18)
            fault = self.rng.choice(
                [*_MARKS, "renderer", "store", "hanging store", "SIGSTOP", *stops]
            )
            self.faults[fault] += 1
            if fault in stops:
                os.killpg(crawl.pid, signal.Signals[fault])
                return True
            if fault == "store":
                self._break_store()
            elif fault == "hanging store":
                (self.store / _HANG).touch()
                time.sleep(_HANG_SECONDS)
                (self.store / _HANG).unlink()
            elif fault == "SIGSTOP":
                self._stall(crawl)
            else:
                self._kill(root, fault)
        return False

    def _stall(self, crawl: "subprocess.Popen[bytes]") -> None:
        """Another worker takes over its pages, and it goes on while that one is at work."""
        crawl.send_signal(signal.SIGSTOP)
        listless = [word for word in self.command if not word.startswith("-acsv")]
        with subprocess.Popen([*listless, f"-amax_time={_HANG_SECONDS}s", "-sQUIET=1"]):
            time.sleep(_HANG_SECONDS)
            crawl.send_signal(signal.SIGCONT)

    def _kill(self, root: psutil.Process, kind: str) -> None:
        with contextlib.suppress(psutil.Error):
            commands = {p: " ".join(p.cmdline()) for p in root.children(recursive=True)}
            found = [p for p, words in commands.items() if _MARKS[kind] in words]
            # Debian starts the browser from a script, so that can be two processes.
            main = [process for process in found if "--type=" not in commands[process]]
            for process in (
                self.rng.sample(found, min(2, len(found))) if kind == "renderer" else main
            ):
                process.kill()

    def _break_store(self) -> None:
        staging = self.store / ".staging"
        with contextlib.suppress(OSError):  # it is in use just now
            staging.rmdir()
            staging.touch()
            time.sleep(_SAMPLE_SECONDS)
            staging.unlink()

    def report(self) -> None:
        rows = [page.row for page in open_index(str(self.store / "index.sqlite")).pages()]
        real = [row for row in rows if "/bad-" not in row.url]
        records = Counter(
            json.loads(f.read_text())["url"] for f in self.store.glob("data/*/*.json")
        )
        files = Counter(file.name.partition(".")[0] for file in self.store.glob("data/*/*"))
        captured = {Path(row.record).stem for row in rows if row.record}
        second, last = (
            statistics.median(size for done, size in self.memory if start <= done < start + 0.2)
            for start in (0.2, 0.8)
        )
        print("Faults:", dict(self.faults))
        print("Real pages:", dict(Counter(str(row.reason or row.outcome) for row in real)))
        print(
            "Bad pages:",
            dict(Counter(str(r.reason or r.outcome) for r in rows if "/bad-" in r.url)),
        )
        print(f"Lost {len(set(self.urls) - {row.url for row in rows})},", end=" ")
        print(f"duplicated {records.total() - len(records)},", end=" ")
        print(f"rows without their files {sum(files[name] != 3 for name in captured)},", end=" ")
        print(f"files without a row {len(files.keys() - captured)}")
        print(f"Memory: peak {max(size for _, size in self.memory):.0f} MB;", end=" ")
        print(f"median {second:.0f} MB in the second fifth and {last:.0f} MB in the last")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder with a folder of HTML for each site")
    parser.add_argument("--pages", type=int, default=3000)
    parser.add_argument("--largest", type=int, default=10**9, help="bytes of HTML in a page")
    args = parser.parse_args()
    seal_network()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "bad").mkdir()
        for kind, html in BAD_PAGES.items():
            (work / "bad" / f"bad-{kind}.html").write_text(html)
        folders = site_folders(args.sites)
        with serving([*folders, work / "bad"]) as origins:
            by_site = [pages_of(folder, origins[folder.name], args.largest) for folder in folders]
            urls = in_turn(by_site, args.pages)
            random.Random(0).shuffle(urls)
            kinds = itertools.cycle(BAD_PAGES)
            for n in range(0, args.pages, _BAD_EVERY):
                urls.insert(n, f"{origins['bad']}/bad-{next(kinds)}.html?{n}")
            soak = Soak(work, urls)
            soak.run()
            soak.report()


if __name__ == "__main__":
    main()
