import argparse
import time

from scrapy.settings import Settings

from crawler.command import ProjectCommand, how_to_go_on
from pagetruth.records.labels import Flag
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import PageRow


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
        from pagetruth.frontier.requeueing import NOT_REQUEUED, requeue
        from pagetruth.store.versions import newest_version

        store, index = open_dataset(settings)
        failures = [reason for reason in Reason if reason.outcome is Outcome.FAILED]
        reasons = opts.reason or [*failures, Flag.INCOMPLETE]
        wants_incomplete = Flag.INCOMPLETE in reasons

        def is_newest(row: PageRow) -> bool:
            newest = newest_version(index, row.capture_id.page)
            return bool(newest and newest.row.id == row.id)

        failed, incomplete = [], []
        for row in (page.row for page in index.pages() if not page.row.is_added):
            # Only a damaged capture's row outlives the next attempt.
            if row.reason in reasons and (row.reason is not Reason.DAMAGED or is_newest(row)):
                failed.append(row.capture_id.page)
            elif wants_incomplete and Flag.INCOMPLETE in (row.flags or ()) and is_newest(row):
                incomplete.append(row.capture_id.page)
        frontier = frontier_of(settings, store)
        # With a time, the stored capture does not answer for the page.
        counts = requeue(frontier, failed) + requeue(frontier, incomplete, time.time())
        print(f"Queued {counts['requeued']:,} of {counts.total():,}. {how_to_go_on()}")
        for name, why in NOT_REQUEUED.items():
            if counts[name]:
                print(f"  {counts[name]:,} {why}")
