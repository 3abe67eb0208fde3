"""The time and peak memory of indexing and reading a small and a large WARC file."""

import argparse
import io
import os
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from pagetruth.archives.reading.archive import Archive, ArchiveRequest

_FILES_A_PAGE, _FILE_BYTES = 40, 25_000
_PAGES_READ = 100


def _urls_of(page: int) -> list[str]:
    url = f"https://site-{page // 50}.test/{page}"
    return [url, *(f"{url}/{n}.png" for n in range(1, _FILES_A_PAGE))]


def _write(path: Path, pages: int) -> None:
    rng = random.Random(0)
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for url in (url for page in range(pages) for url in _urls_of(page)):
            kind = "image/png" if url.endswith(".png") else "text/html"
            head = StatusAndHeaders("200 OK", [("Content-Type", kind)], protocol="HTTP/1.1")
            body = io.BytesIO(rng.randbytes(_FILE_BYTES))
            writer.write_record(
                writer.create_warc_record(url, "response", body, _FILE_BYTES, http_headers=head)
            )


def _measure(path: Path, pages: int) -> str:
    started = time.monotonic()
    archive = Archive(str(path))
    opened = time.monotonic()
    for page in random.Random(0).choices(range(pages), k=_PAGES_READ):
        if not all(archive.newest(ArchiveRequest(url, kind="Image")) for url in _urls_of(page)):
            raise LookupError(f"page {page} is not whole")
    each = (time.monotonic() - opened) / _PAGES_READ / _FILES_A_PAGE * 1000
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"opened in {opened - started:.2f} s, {each:.2f} ms a response, peak {peak:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="*", default=[100, 5000])
    for size in parser.parse_args().megabytes:
        with tempfile.TemporaryDirectory() as name:
            os.environ["XDG_CACHE_HOME"] = name
            path, pages = Path(name, "made.warc.gz"), size * 10**6 // (_FILES_A_PAGE * _FILE_BYTES)
            _write(path, pages)
            for turn in ("first", "again"):
                with ProcessPoolExecutor(1) as fresh:
                    print(f"{size:>6,} MB {turn}:", fresh.submit(_measure, path, pages).result())


if __name__ == "__main__":
    main()
