"""The CPU and the time of exports, `verify` and `rescore`, with one worker and with all cores.

`rescore` changes the store's scores, so give it a copy.
"""

import argparse
import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pagetruth.store.files import FileStore, FolderStore

_EXPORTS = ["chat --model qwen3-vl", "coco --tiles", "parquet"]
_NAMING_THE_FOLDER = {"llamafactory.yaml", "data.yaml"}


def digests_of(files: FileStore) -> set[tuple[str, bytes]]:
    keys = set(files.keys("")) - _NAMING_THE_FOLDER
    return {(key, hashlib.sha256(files.get(key)).digest()) for key in keys}


def _timed(words: list[str], store: str, cache: Path) -> tuple[float, float]:
    """Its seconds, and its seconds of CPU."""
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "pagetruth", *words, f"-sSTORE_URI={store}"],
        env=os.environ | {"XDG_CACHE_HOME": str(cache)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - started, sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    store = parser.parse_args().store
    runs = {"1 worker": ["--workers=1"], "all cores": [], "kept signatures": []}
    with tempfile.TemporaryDirectory() as name:
        target, cache = Path(name, "export"), Path(name, "cache")
        for kind, *options in map(str.split, _EXPORTS):
            first: set[tuple[str, bytes]] = set()
            for run, flags in runs.items():
                if run != "kept signatures":
                    shutil.rmtree(cache, ignore_errors=True)
                words = ["export", kind, str(target), "--include-incomplete", *options, *flags]
                seconds, cpu = _timed(words, store, cache)
                splits = json.loads((target / "export.json").read_text())["splits"].values()
                images = sum(split["images"] for split in splits)
                own = digests_of(FolderStore(target))
                first = first or own
                print(
                    f"{kind:<8} {run:<16} {seconds:5.1f} s, {1000 * cpu / images:4.0f} ms of CPU "
                    f"for each of {images:,} images, {len(first ^ own)} files differ",
                    flush=True,
                )
                shutil.rmtree(target)
        for command in ("verify", "rescore"):
            for run in list(runs)[:2]:
                seconds, cpu = _timed([command, *runs[run]], store, cache)
                print(f"{command:<8} {run:<16} {seconds:5.1f} s, {cpu:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
