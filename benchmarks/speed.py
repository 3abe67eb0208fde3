"""Pages a minute, memory, CPU and storage of the crawl, beside plain_walk.py on the same pages."""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import platformdirs
import psutil

from benchmarks.pages import fetch_sites
from benchmarks.support import in_turn, megabytes, pages_of, site_folders
from classifier.recipe.sites import seal_network, serving

_CRAWL = ["crawl", "dom", "-adepth=0"]
_RUNS = {
    "baseline": ["runspider", str(Path(__file__).with_name("plain_walk.py"))],
    "default": _CRAWL,
    "slow": _CRAWL,
    "compact": [*_CRAWL, "-sCOMPACT=True"],
}
_LATENCY = 0.15
_SAMPLE_SECONDS = 0.5
_SAMPLES_BETWEEN_WEIGHINGS = 6


def _kind(process: psutil.Process) -> str:
    words = " ".join(process.cmdline())
    if found := re.search(r"--type=(\w+)", words):
        return {"utility": "browser", "gpu": "drawing"}.get(found[1], "renderers")
    return "driver" if "run-driver" in words else "python" if "scrapy" in words else "browser"


def _measure(name: str, urls: list[str]) -> None:
    with tempfile.TemporaryDirectory() as work:
        Path(work, "sites.csv").write_text("\n".join(["url", *urls]))
        command = [sys.executable, "-m", "scrapy", *_RUNS[name], f"-acsv={work}/sites.csv"]
        command += [f"-sSTORE_URI={work}", "-sDOWNLOAD_DELAY=0", "-sQUIET=True"]
        started, peak, samples = time.monotonic(), 0.0, 0
        used: dict[int, tuple[str, float]] = {}
        with subprocess.Popen(command) as crawl:
            root = psutil.Process(crawl.pid)
            while crawl.poll() is None:
                with contextlib.suppress(psutil.Error):
                    for process in [root, *root.children(recursive=True)]:
                        if process.status() != psutil.STATUS_ZOMBIE:
                            used[process.pid] = _kind(process), sum(process.cpu_times()[:2])
                if (samples := samples + 1) % _SAMPLES_BETWEEN_WEIGHINGS == 0:
                    peak = max(peak, megabytes(root))
                time.sleep(_SAMPLE_SECONDS)
        seconds, files = time.monotonic() - started, list(Path(work).glob("data/*/*"))
        pages = sum(".json" in file.name for file in files)
        stored = sum(file.stat().st_size for file in files) / pages / 1000
    cpu = Counter[str]()
    for kind, spent in used.values():
        cpu[kind] += round(spent * 1000)
    print(f"{name}: {pages} of {len(urls)} pages, {pages * 60 / seconds:.0f} a minute,", end=" ")
    print(f"peak {peak:.0f} MB, {stored:.0f} kB a page")
    print(
        "  ms of CPU a page:",
        ", ".join(f"{k} {ms // pages}" for k, ms in cpu.most_common()),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=Path, help="a folder of your own with one for each site")
    parser.add_argument("--per-site", type=int, default=10)
    parser.add_argument(
        "--run", action="append", choices=_RUNS, help="`slow` adds 150 ms to each answer"
    )
    args = parser.parse_args()
    sites = args.sites or fetch_sites(platformdirs.user_cache_path("pagetruth", ensure_exists=True))
    seal_network()
    folders = site_folders(sites)
    for name in args.run or _RUNS:
        wait = (lambda *_: time.sleep(_LATENCY)) if name == "slow" else None
        with serving(folders, on_request=wait) as origins:
            by_site = [pages_of(f, origins[f.name], 10**6)[: args.per_site] for f in folders]
            _measure(name, in_turn(by_site, sys.maxsize))


if __name__ == "__main__":
    main()
