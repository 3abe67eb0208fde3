"""The review app's time for each kind of page, and its memory, with a large index."""

import argparse
import contextlib
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from pagetruth.records.ids import CaptureId
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import IndexedPage, Label, PageRow, Score
from pagetruth.store.files import FolderStore
from pagetruth.store.index.search_index import SearchIndex
from pagetruth.store.index.sqlite import SqliteIndex
from pagetruth.web.dataset import ServedDataset
from pagetruth.web.server import create_app

_PATHS = [
    "/",
    "/?before=100",
    "/?site=nowhere",
    "/?least=0.4&most=0.6&viewport=desktop&label=none",
    "/?label=disagrees&reason=overlap",
    "/?order=lowest&before=5000",
    "/?order=highest&verdict=unfit&flag=cut&reason=little text&column=topic&value=news",
    "/?label=disputed",
    "/?site=https://site-1.example/articles/20",
    "/failures?site=nowhere.example",
    "/overview",
    f"/pages/{CaptureId.of('7', 'desktop')}",
    "/api/queue",
]
_REASONS = ("still loading", "few elements besides header and footer", "little text")


def pages(count: int) -> Iterator[IndexedPage]:
    rng, now = random.Random(0), datetime.now(UTC)
    for n in range(count):
        name, site, value = (
            CaptureId.of(str(n), "desktop").page,
            f"site-{n // 20}.example",
            rng.random(),
        )
        row = PageRow(
            id=name,
            site=site,
            url=f"https://{site}/articles/{n}",
            viewport="desktop",
            time=now,
            depth=1,
            outcome=Outcome.CAPTURED,
            record=f"data/{site}/{name}.json",
            screenshot=f"data/{site}/{name}.png",
            elements=rng.randrange(5000),
            columns={"topic": rng.choice(["news", "shops"])},
            flags=("cut",) if n % 9 == 0 else (),
        )
        label = Label(fit=True, by="benchmark", time=now) if n % 50 == 0 else None
        yield IndexedPage(row, Score(value, value > 0.5, "model", _REASONS), label)


def measure(folder: Path) -> None:
    index, started = SqliteIndex(folder / "index.sqlite"), time.monotonic()
    client = create_app(
        ServedDataset(FolderStore(folder), SearchIndex(index, folder))
    ).test_client()
    print(f"Started in {time.monotonic() - started:.1f} s")
    for path in _PATHS:
        times = []
        for turn in range(10):
            started, asked = time.monotonic(), {"turn": turn, "labeller": str(turn)}
            answer = client.post(path, json=asked) if "api" in path else client.get(path)
            times.append(time.monotonic() - started)
        print(f"{answer.status_code} {max(times) * 1000:4.0f} ms at worst  {path}")
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


def fill(folder: Path, count: int) -> None:
    with contextlib.closing(SqliteIndex(folder / "index.sqlite")) as index:
        index.copy_in(pages(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captures", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as name:
        # In another process, so that its memory does not count.
        with ProcessPoolExecutor(1) as filler:
            filler.submit(fill, Path(name), parser.parse_args().captures).result()
        measure(Path(name))


if __name__ == "__main__":
    main()
