import argparse
import contextlib
import itertools
from collections import Counter
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand, program
from crawler.run.exit_status import ExitStatus
from pagetruth.cli.workers import add_workers_option, pool_of
from pagetruth.records.errors import InputError, StorageError

_SHOWN = 20


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Check the files, the index and the frontier against each other"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--repair",
            action="store_true",
            help="rebuild rows from records, set aside what is damaged, and queue it again",
        )
        parser.add_argument(
            "--force", action="store_true", help="repair even if most captures lack files"
        )
        add_workers_option(parser)

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from classifier.scorer import open_scorer, score_capture
        from crawler.config.places import frontier_of, open_dataset
        from crawler.config.settings import read_config
        from pagetruth.archives.checking import ArchiveCheck
        from pagetruth.frontier.crawl_state import FrontierState
        from pagetruth.store.captures import SET_ASIDE
        from pagetruth.store.saved import advice_on_saved
        from pagetruth.store.verify.findings import Fault, Inspection
        from pagetruth.store.verify.repair import Repair

        if opts.force and not opts.repair:
            raise InputError("--force is for --repair.")
        pool = pool_of(opts)
        store, index = open_dataset(settings)
        if not any(next(store.keys(folder), None) for folder in ("meta/", "data/")):
            raise InputError(
                advice_on_saved(Path(store.location))
                or f"No crawl has written to {store.location}. Give its STORE_URI."
            )
        frontier = frontier_of(settings, store)
        crawl = FrontierState(frontier)
        inspection = Inspection(store, index, crawl, ArchiveCheck(store), pool)
        if opts.repair:
            if crawl.is_running():
                raise InputError(
                    "A crawl is running, whose files may look stray. Stop it to repair."
                )
            index.check()
            frontier.recover()
        scorer = open_scorer(settings["SCORER_URI"], store) if opts.repair else None
        threshold = read_config(settings).follow_threshold
        repair = Repair(
            store, index, crawl, lambda c: score_capture(scorer, c, threshold) if scorer else None
        )

        with contextlib.closing(pool):
            damaged = list(inspection.damaged_captures())
        lacking = sum(finding.lacks_file for finding in damaged)
        doubt = inspection.is_mostly_missing(lacking) and (
            f"{lacking:,} of {inspection.captures:,} captures lack files. "
            f"Check that all of {store.location} is mounted or copied, and that the index is its "
            f"own. If they are lost, `{program()} verify --repair --force` queues them again."
        )
        if doubt and opts.repair and not opts.force:
            raise StorageError(f"Nothing was repaired. {doubt}")

        found = Counter[Fault]()
        for finding in itertools.chain(damaged, inspection.other_faults()):
            found[finding.fault] += 1
            if found[finding.fault] <= _SHOWN:
                print(f"{finding.fault.name.lower():<10}  {finding}")
            if opts.repair:
                repair.mend(finding)

        print(f"Checked {inspection.rows:,} rows. {'Found:' if found else 'All is in order.'}")
        for fault, count in found.items():
            print(f"  {count:>9,} {fault}")
        if unknown := inspection.unknown_to_frontier:
            print(f"The frontier lacks {unknown:,} of them. List their URLs to refresh them.")
        if labels := sum(finding.is_labelled for finding in damaged):
            print(f"{labels:,} of the damaged captures have labels, which are kept.")
        if added := sum(bool(finding.id.added) for finding in damaged):
            print(f"{added:,} of the damaged captures were added. Add them again to restore them.")
        if opts.repair and (found[Fault.DAMAGED] or found[Fault.STRAY]):
            print(f"Their files are in {store.location}/{SET_ASIDE}")
        if found and opts.repair:
            print(f"Repaired. {frontier.counts().waiting:,} URLs wait for `{program()} crawl dom`.")
        elif found:
            print(doubt or f"`{program()} verify --repair` mends this.")
            self.exitcode = ExitStatus.FAILED
