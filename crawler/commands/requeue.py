import argparse
import time

from scrapy.settings import Settings

from crawler.command import ProjectCommand, program
from pagetruth.records.labels import Flag
from pagetruth.records.outcomes import Outcome, Reason


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Queue failed URLs and incomplete captures again, all or by reason"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--reason",
            action="append",
            choices=[*(reason.value for reason in Reason), Flag.INCOMPLETE.value],
            help="may be repeated, and may be that of skipped URLs",
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import frontier_of, open_dataset
        from pagetruth.store.versions import newest_version

        store, index = open_dataset(settings)
        failures = [reason for reason in Reason if reason.outcome is Outcome.FAILED]
        reasons = opts.reason or [*failures, Flag.INCOMPLETE]
        failed, flagged = [], []
        for row in (page.row for page in index.pages() if not page.row.is_added):
            if row.reason in reasons:
                failed.append(row.capture_id.page)
            elif Flag.INCOMPLETE in reasons and Flag.INCOMPLETE in (row.flags or ()):
                flagged.append(row)
        incomplete = [
            row.capture_id.page
            for row in flagged
            if (newest := newest_version(index, row.capture_id.page)) and newest.row.id == row.id
        ]
        frontier = frontier_of(settings, store)
        # With a time, the stored capture does not answer for the page.
        queued = frontier.requeue(failed) + frontier.requeue(incomplete, time.time())
        print(
            f"Queued {queued:,} of {len(failed + incomplete):,}. `{program()} crawl dom` goes on."
        )
