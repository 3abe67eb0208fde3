import argparse
import contextlib
import functools
from collections import Counter

from scrapy.settings import Settings

from crawler.command import ProjectCommand, how_to_go_on
from pagetruth.cli.workers import add_workers_option, pool_of


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Score the stored captures with the model that SCORER_URI names"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--follow", action="store_true", help="queue the links of fit pages for the next crawl"
        )
        parser.add_argument("--unscored", action="store_true", help="only those without a score")
        add_workers_option(parser)

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import frontier_of, open_dataset
        from crawler.config.settings import read_config
        from pagetruth.cli.rescoring import Rescored, rescored, scorer_at
        from pagetruth.store.batch import in_threads, over_captures
        from pagetruth.store.dataset import select
        from pagetruth.store.selection import Selection

        config, (store, index) = read_config(settings), open_dataset(settings)
        place = settings["SCORER_URI"], store.location
        version = scorer_at(*place).version
        frontier = frontier_of(settings, store) if opts.follow else None
        waiting = frontier.counts().waiting if frontier else 0

        def keep(result: Rescored) -> tuple[bool, bool]:
            page, score, links = result
            if frontier and not page.row.is_added and (page.label or score).fit:
                frontier.follow(page.row.capture_id.page, links, score.value)
            index.put_score(page.row.id, score)
            return bool(page.score and page.score.fit), score.fit

        pages = select(index, Selection(verdict="none" if opts.unscored else None))
        work = functools.partial(rescored, *place, config.follow_threshold, opts.follow)
        with contextlib.closing(pool_of(opts)) as pool:
            changes = Counter(in_threads(keep, over_captures(store, pages, work, "Scoring", pool)))
        print(
            f"Scored {changes.total():,} captures with {version}: "
            f"{changes[False, True]:,} became fit, {changes[True, False]:,} became unfit."
        )
        if frontier:
            print(f"Queued {frontier.counts().waiting - waiting:,}. {how_to_go_on()}")
