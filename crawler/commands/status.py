import argparse
import sys
from collections import Counter
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.errors import StorageError
from pagetruth.records.printable import printable
from pagetruth.store.uris import scheme_of


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Show how the crawl stands, across all its workers"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="as one JSON object")
        parser.add_argument(
            "--frontier-only",
            action="store_true",
            help="do not read the index, and count the outcomes of finished URLs only",
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        import msgspec

        from crawler.config.places import frontier_of, frontier_uri
        from pagetruth.frontier.status import NOTES, read_status
        from pagetruth.store.files import open_store

        store = open_store(str(settings["STORE_URI"]))
        uri = frontier_uri(settings, store)
        has_frontier = scheme_of(uri) or Path(uri).expanduser().exists()
        frontier = frontier_of(settings, store)
        try:
            results = frontier.results() if opts.frontier_only else _results_in_index(settings)
        except StorageError as error:  # a shared frontier can be watched without the store
            results = frontier.results()
            if has_frontier:
                print(printable(f"Only finished URLs are counted. {error}"), file=sys.stderr)
        if not (has_frontier or results):
            raise StorageError(
                f"There is no frontier at {uri}. Crawl first, or give the crawl's STORE_URI."
            )
        status = read_status(frontier, results)
        if opts.json:
            print(msgspec.json.encode(status).decode())
            return
        notes = NOTES | {
            name: ", ".join(f"{reason} {count:,}" for reason, count in counts.items())
            for name, counts in [("Failed", status.failed), ("Skipped", status.skipped)]
        }
        for name, figure in (status.figures() | status.queue_figures()).items():
            print(f"{name:<16} {figure:>10}  {notes.get(name, '')}".rstrip())


def _results_in_index(settings: Settings) -> Counter[str]:
    from crawler.config.places import open_dataset, open_search_index

    return open_search_index(*open_dataset(settings), only_reads=True).results()
