import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from crawler.command import ProjectCommand, program
from pagetruth.records.errors import StorageError
from pagetruth.records.ids import CaptureId
from pagetruth.store.uris import scheme_of

if TYPE_CHECKING:
    from pagetruth.store.files import FileStore


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Show how the crawl stands, across all its workers"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="as one JSON object")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        import msgspec

        from crawler.config.places import frontier_of, frontier_uri
        from pagetruth.frontier.status import read_status
        from pagetruth.store.files import open_store

        store = open_store(str(settings["STORE_URI"]))
        uri = frontier_uri(settings, store)
        # A shared frontier is read without the right to list the store.
        is_uncrawled = not scheme_of(uri) and _has_only_added_shots(store)
        if not (scheme_of(uri) or is_uncrawled or Path(uri).expanduser().exists()):
            raise StorageError(
                f"There is no frontier at {uri}. Crawl first, or give the crawl's STORE_URI."
            )
        status = read_status(frontier_of(settings, store))
        if opts.json:
            print(msgspec.json.encode(status).decode())
            return
        parts = {"Failed": status.failed, "Skipped": status.skipped}
        for name, figure in status.figures().items():
            reasons = ", ".join(f"{reason} {n:,}" for reason, n in parts.get(name, {}).items())
            print(f"{name:<16} {figure:>10}  {reasons}".rstrip())
        if is_uncrawled:
            print(f"Added shots are not counted here. `{program()} pages` lists them.")


def _has_only_added_shots(store: "FileStore") -> bool:
    are_added = (bool(CaptureId.of_file(key).added) for key in store.keys("data/"))
    return next(are_added, False) and all(are_added)
