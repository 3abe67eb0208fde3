"""Each export format's time, and peak memory with its workers, on a small and a large store."""

import argparse
import gzip
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
from PIL import Image, ImageDraw

from benchmarks.support import megabytes
from pagetruth.records.labels import Category
from pagetruth.records.outcomes import Outcome
from pagetruth.records.record import Element, Record, Screenshot, Style, Viewport, encode_record
from pagetruth.records.rows import IndexedPage, PageRow, Score
from pagetruth.store.index.sqlite import SqliteIndex

_SIZE = (320, 240)
_STYLE = Style("block", "static", "red", "none", "serif", "16px", "400")


def made_up_capture(store: Path, number: int, site: str, seed: int | None = None) -> IndexedPage:
    """Small, so that what grows with the number of captures stands out. One seed, one look."""
    rng, image, elements = (
        random.Random(number if seed is None else seed),
        Image.new("RGB", _SIZE),
        [],
    )
    for n in range(20):
        x, y, width, height = (rng.randrange(10, most) for most in (250, 190, 70, 50))
        image.paste(tuple(rng.randbytes(3)), (x, y, x + width, y + height))
        ImageDraw.Draw(image).text((x, y), f"Go {n}", "white")
        box = (x, y, width, height)
        elements.append(
            Element(
                id=n, parent=None, tag="a", attributes={}, category=Category.LINK, box=box,
                visible_box=box, visible_fraction=1, hidden=None, uncertain=None, text=f"Go {n}",
                lines=[box], line_texts=[f"Go {n}"], name=f"Go {n}", click=(x, y),
                role="link", style=_STYLE,
            )
        )  # fmt: skip
    name, url, now = f"{number:024x}-desktop", f"https://{site}/{number}", datetime.now(UTC)
    record = Record(
        url=url, final_url=url, status=200, captured_at=now, title="", language="", flags=[],
        viewport=Viewport("desktop", *_SIZE, 1), screenshot=Screenshot(f"{name}.png", *_SIZE),
        html=f"{name}.html.gz", consent=None, links=[], nofollow=[], elements=elements,
    )  # fmt: skip
    (folder := store / "data" / site).mkdir(parents=True, exist_ok=True)
    image.save(folder / record.screenshot.file, compress_level=1)
    (folder / record.html).write_bytes(gzip.compress(b"<p>Go"))
    (folder / f"{name}.json").write_bytes(encode_record(record))
    row = PageRow(
        id=name, site=site, url=url, viewport="desktop", time=now, depth=0,
        outcome=Outcome.CAPTURED, record=f"data/{site}/{name}.json",
    )  # fmt: skip
    return IndexedPage(row, Score(0.9, True, "made up"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[2000, 20_000])
    with tempfile.TemporaryDirectory() as name:
        store, made = Path(name), 0
        for size in sorted(parser.parse_args().sizes):
            pages = (made_up_capture(store, n, f"site-{n // 10}.test") for n in range(made, size))
            SqliteIndex(store / "index.sqlite").copy_in(pages)
            made = size
            for kind in ("coco", "yolo", "parquet", "webdataset", "grounding", "chat"):
                command = [sys.executable, "-m", "scrapy", "export", kind, f"{store}/out"]
                command += ["--model=pixels"] * (kind == "chat")
                started = time.monotonic()
                run = subprocess.Popen(
                    [*command, f"-sSTORE_URI={store}"],
                    stdout=subprocess.DEVNULL,
                    env=os.environ | {"XDG_CACHE_HOME": name},
                )
                peak = 0.0
                while run.poll() is None:
                    peak = max(peak, megabytes(psutil.Process(run.pid)))
                    time.sleep(0.1)
                print(
                    f"{size:>7,} {kind:<11} {peak:4.0f} MB {time.monotonic() - started:4.0f} s",
                    flush=True,
                )
                shutil.rmtree(store / "out")


if __name__ == "__main__":
    main()
