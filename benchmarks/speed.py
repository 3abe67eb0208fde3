"""Pages a minute, memory, CPU and storage of the crawl, beside a baseline and a floor."""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.support import megabytes
from benchmarks.workload import Workload, add_arguments, workload_of

_CRAWLS = {
    "default": [],
    "unblocked": ["-sBLOCK_TRACKERS=False"],
    "lossless": ["-sSCREENSHOT_FORMAT=webp", "-sSCREENSHOT_QUALITY=lossless"],
    "compact": ["-sCOMPACT=True"],
}
_RUNS = ["baseline", "floor", *_CRAWLS]
_SAMPLE_SECONDS = 0.25
_SAMPLES_BETWEEN_WEIGHINGS = 12


def _kind(words: str) -> str:
    if found := re.search(r"--type=(\w+)", words):
        return {"utility": "browser", "gpu": "drawing"}.get(found[1], "renderers")
    if "run-driver" in words:
        return "driver"
    return "python" if words.startswith(sys.executable) and " -m " in words else "browser"


def _command(name: str, workload: Workload, work: str) -> list[str]:
    csv, archive = f"{work}/sites.csv", [workload.archive] if workload.archive else []
    if name == "floor":
        return ["benchmarks.floor", csv, work, *archive]
    common = [f"-acsv={csv}", f"-sSTORE_URI={work}", "-sQUIET=True"]
    common += [f"-aarchive={source}" for source in archive]
    if name == "baseline":
        return ["scrapy", "runspider", str(Path(__file__).with_name("plain_walk.py")), *common]
    haste = [] if workload.is_live else ["-sDOWNLOAD_DELAY=0"]
    return ["scrapy", "crawl", "dom", "-adepth=0", *common, *haste, *_CRAWLS[name]]


def _measure(name: str, workload: Workload) -> None:
    urls = workload.urls
    with tempfile.TemporaryDirectory() as work:
        Path(work, "sites.csv").write_text("\n".join(["url", *urls]))
        command = [sys.executable, "-m", *_command(name, workload, work)]
        started, peak, samples = time.monotonic(), 0.0, 0
        used: dict[int, tuple[str, float]] = {}
        with subprocess.Popen(command) as crawl:
            root = psutil.Process(crawl.pid)
            while crawl.poll() is None:
                with contextlib.suppress(psutil.Error):
                    for process in [root, *root.children(recursive=True)]:
                        if words := " ".join(process.cmdline()):  # one that is ending has none
                            used[process.pid] = _kind(words), sum(process.cpu_times()[:2])
                if (samples := samples + 1) % _SAMPLES_BETWEEN_WEIGHINGS == 0:
                    peak = max(peak, megabytes(root))
                time.sleep(_SAMPLE_SECONDS)
        seconds, files = time.monotonic() - started, list(Path(work).glob("data/*/*"))
        pages = sum(file.suffix in {".png", ".webp"} for file in files)
        if not pages:
            sys.exit(f"{name}: none of {len(urls)} pages was captured")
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
    add_arguments(parser, per_site=10)
    usual = "by default the first three; for a list, the crawl alone"
    parser.add_argument("--run", action="append", choices=_RUNS, help=usual)
    parser.add_argument("--latency", type=float, default=0, help="seconds, for a folder's answers")
    args = parser.parse_args()
    if args.latency and (args.archive or args.list):
        parser.error("--latency is for folders of sites")
    if args.list and not args.run:
        args.run = ["default"]  # the baseline has no address guard, and neither reads robots.txt
    with workload_of(args, args.latency) as workload:
        for name in args.run or _RUNS[:3]:
            _measure(name, workload)


if __name__ == "__main__":
    main()
