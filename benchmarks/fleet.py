"""Two scrapyd boxes crawl real pages while workers, Redis and S3 are killed or stopped.

It needs redis-server, SeaweedFS's `weed` and moto, which stands in for DynamoDB.
"""

import argparse
import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import psutil

from benchmarks.support import (
    in_turn,
    pages_of,
    redis_server,
    s3_server,
    server,
    site_folders,
    wait_until,
)
from classifier.recipe.sites import seal_network, serving
from pagetruth.frontier import Politeness, open_frontier
from pagetruth.store.files import open_store
from pagetruth.store.index import open_index

_HOSTS, _DELAY = 10, 4
_STORE, _INDEX, _FRONTIER = "s3://fleet", "dynamodb://fleet", "redis://127.0.0.1:6379/0"
_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL_S3": "http://127.0.0.1:8333",
    "AWS_ENDPOINT_URL_DYNAMODB": "http://127.0.0.1:5000",
    "PAGETRUTH_STORE_URI": _STORE,
    "PAGETRUTH_INDEX_URI": _INDEX,
    "PAGETRUTH_FRONTIER_URI": _FRONTIER,
    "PAGETRUTH_ALLOWED_NETWORKS": "127.0.1.0/24",
    "PAGETRUTH_DOWNLOAD_DELAY": str(_DELAY),
    "PAGETRUTH_CONCURRENT_REQUESTS": "4",
}


def _python(*words: str) -> None:
    subprocess.run([sys.executable, "-m", *words], check=True)


def _start_box(stack: contextlib.ExitStack, folder: Path, port: int) -> psutil.Process:
    text = (Path(__file__).parents[1] / "deploy" / "scrapyd.conf").read_text()
    for mark, value in {"6800": port, "@CORES@": 1, "@STATE@": folder}.items():
        text = text.replace(mark, str(value))
    folder.mkdir()
    (folder / "scrapyd.conf").write_text(text)
    command = [sys.executable, "-m", "scrapyd", "--pidfile="]
    daemon = stack.enter_context(server(command, port, cwd=folder))
    follow = ("deploy.follow", f"--scrapyd={folder}/scrapyd.conf")
    stack.callback(_python, *follow, "--stop")
    _python(*follow)
    return psutil.Process(daemon.pid)


def _stall(process: psutil.Process, seconds: float, name: str) -> None:
    process.suspend()
    time.sleep(seconds)
    process.resume()
    print(f"Stopped {name} for {seconds:g} s", flush=True)


def _crawl(work: Path, urls: list[str], s3: psutil.Process) -> None:
    (work / "sites.csv").write_text("\n".join(["url", *urls]))
    _python("scrapy", "provision")
    _python("deploy.fleet", "deploy", f"-acsv={work / 'sites.csv'}", "-adepth=0", "--jobs=1")
    with contextlib.ExitStack() as stack:
        redis = stack.enter_context(redis_server(work))
        box, _ = (_start_box(stack, work / str(port), port) for port in (6801, 6802))
        frontier = open_frontier(_FRONTIER, Politeness(0, 1))

        def reach(share: float) -> None:
            wait_until(lambda: frontier.counts().done >= share * len(urls), 3600)

        reach(0.1)
        _stall(box.children()[0], 25, "a worker")
        reach(0.25)
        box.children()[0].kill()
        print("Killed a worker", flush=True)
        reach(0.35)
        _python("deploy.follow", f"--scrapyd={work}/6801/scrapyd.conf")  # as its timer would
        reach(0.45)
        _stall(s3, 70, "S3")
        reach(0.6)
        redis.kill()
        time.sleep(20)
        stack.enter_context(redis_server(work))
        print("Killed Redis, and started it again after 20 s", flush=True)
        time.sleep(1)
        reach(1)
        _python("scrapy", "status")


def _stem(key: str) -> str:
    return Path(key).name.partition(".")[0]


def _report(urls: list[str], visits: dict[str, list[float]]) -> None:
    store, rows = open_store(_STORE), [page.row for page in open_index(_INDEX).pages()]
    keys = list(store.keys("data/"))
    records = Counter(json.loads(store.get(key))["url"] for key in keys if key.endswith(".json"))
    files = Counter(_stem(key) for key in keys)
    named = {_stem(row.record) for row in rows if row.record}
    gaps = [b - a for times in visits.values() for a, b in itertools.pairwise(times)]
    print(dict(Counter(str(row.reason or row.outcome) for row in rows)))
    print(f"Lost {len(set(urls) - {row.url for row in rows})},", end=" ")
    print(f"duplicated {records.total() - len(records)},", end=" ")
    print(f"rows without their files {sum(files[name] != 3 for name in named)},", end=" ")
    print(f"files without a row {len(files.keys() - named)}")
    print(f"The least of {len(gaps)} gaps between a host's pages: {min(gaps):.2f} s of {_DELAY}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder with a folder of HTML for each site")
    parser.add_argument("--pages", type=int, default=500)
    parser.add_argument("--largest", type=int, default=30_000, help="bytes of HTML in a page")
    args = parser.parse_args()
    seal_network()
    os.environ.update(_ENVIRONMENT)
    visits: dict[str, list[float]] = defaultdict(list)
    listed: set[str] = set()

    def log(host: str, path: str) -> None:
        if f"http://{host}{path}" in listed:
            visits[host].append(time.monotonic())

    with contextlib.ExitStack() as stack:
        work, folders = (
            Path(stack.enter_context(tempfile.TemporaryDirectory())),
            site_folders(args.sites),
        )
        origins = stack.enter_context(serving(folders, on_request=log))
        s3 = stack.enter_context(s3_server(work))
        stack.enter_context(server([sys.executable, "-m", "moto.server"], 5000))
        # Few hosts, so that it is the delay which spaces their pages.
        by_site = [pages_of(folder, origins[folder.name], args.largest) for folder in folders]
        urls = in_turn(sorted(by_site, key=len)[-_HOSTS:], args.pages)
        listed.update(urls)
        _crawl(work, urls, psutil.Process(s3.pid))
        _report(urls, visits)


if __name__ == "__main__":
    main()
