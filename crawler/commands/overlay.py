import argparse
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.errors import InputError
from pagetruth.records.labels import Category


class Command(ProjectCommand):
    operands = ["page"]

    def short_desc(self) -> str:
        return "Draw a capture's labels over its screenshot"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. PAGE is a captured URL, or a record's key or path."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-o", "--output", type=Path, default=Path("overlay.png"))
        parser.add_argument("--viewport", default="desktop", help="which capture of a URL")
        parser.add_argument(
            "--only", action="append", choices=[c.value for c in Category], help="may be repeated"
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.store.captures import load_capture
        from pagetruth.store.files import FolderStore, open_store
        from pagetruth.store.overlay import draw_overlay

        if (path := Path(opts.page)).name.endswith((".json", ".json.gz")) and path.is_file():
            capture = load_capture(FolderStore(path.absolute().parent), f"./{path.name}")
        else:
            is_key = opts.page.startswith("data/")
            key = opts.page if is_key else _record_key(settings, opts.page, opts.viewport)
            capture = load_capture(open_store(settings["STORE_URI"]), key)
        try:
            draw_overlay(capture, map(Category, opts.only or Category)).save(opts.output)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot write {opts.output}: {error}") from error
        print(f"Wrote {opts.output}")


def _record_key(settings: Settings, url: str, viewport: str) -> str:
    """Of its latest capture. One without a profile comes first."""
    from crawler.config.places import open_dataset, open_search_index
    from pagetruth.net.urls import BadUrlError, parse_url
    from pagetruth.records.ids import CaptureId
    from pagetruth.store.versions import latest_capture

    try:
        plain = CaptureId.of(parse_url(url).key, viewport)
    except BadUrlError as error:
        raise InputError(f"The page is not a record's path, and as an address it {error}") from None
    store, index = open_dataset(settings)
    page = latest_capture(index, plain.page) or (
        open_search_index(store, index, only_reads=True).capture_of(plain)
    )
    if not (page and page.row.record):
        raise InputError(f"{url} has no {viewport} capture. `scrapy pages` lists those there are.")
    return page.row.record
