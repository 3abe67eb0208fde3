import argparse

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagestore.outcomes import Outcome, Reason


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Queue failed URLs again, all or by reason"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--reason",
            action="append",
            choices=[reason.value for reason in Reason],
            help="may be repeated, and may be that of skipped URLs",
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config import frontier_uri, open_dataset, read_config
        from crawler.frontier import open_frontier

        store, index = open_dataset(settings)
        reasons = opts.reason or [reason for reason in Reason if reason.outcome is Outcome.FAILED]
        ids = [page.row.id for page in index.pages() if page.row.reason in reasons]
        frontier = open_frontier(frontier_uri(settings, store), read_config(settings).politeness)
        print(f"Queued {frontier.requeue(ids):,} of {len(ids):,}. `scrapy crawl dom` goes on.")
