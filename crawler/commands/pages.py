import argparse
import sys

import msgspec
from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.outcomes import Outcome
from pagetruth.records.rows import IndexedPage


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "List each URL's outcome, as JSON lines"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--outcome", choices=[o.value for o in Outcome], help="list only this outcome"
        )
        parser.add_argument("--all", action="store_true", help="also the captures since refreshed")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import open_dataset
        from pagetruth.records.printable import printable_json
        from pagetruth.store.versions import newest_versions

        _, index = open_dataset(settings)
        for page in index.pages() if opts.all else newest_versions(index):
            if opts.outcome in {None, page.row.outcome}:
                sys.stdout.buffer.write(f"{printable_json(line_of(page))}\n".encode())


def line_of(page: IndexedPage) -> str:
    line = {"url": page.row.url} | msgspec.structs.asdict(page.row)
    line["added"] = page.row.is_added
    line["score"] = page.score.value if page.score else None
    line["fit"] = page.score.fit if page.score else None
    line["model"] = page.score.model if page.score else None
    line["reasons"] = page.score.reasons if page.score else None
    line["label"] = page.label
    return msgspec.json.encode(line).decode()
