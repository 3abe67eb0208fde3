import argparse
from collections import Counter

from scrapy.settings import Settings

from crawler.command import ProjectCommand, how_to_go_on
from pagetruth.records.errors import InputError


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Score the stored captures with the model that SCORER_URI names"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--follow", action="store_true", help="queue the links of fit pages for the next crawl"
        )
        parser.add_argument("--unscored", action="store_true", help="only those without a score")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from classifier.scorer import open_scorer, score_capture
        from crawler.config.places import frontier_of, open_dataset
        from crawler.config.settings import read_config
        from crawler.run.links import links_to_follow
        from pagetruth.records.rows import IndexedPage
        from pagetruth.store.batch import over_captures
        from pagetruth.store.captures import Capture
        from pagetruth.store.dataset import select
        from pagetruth.store.selection import Selection

        config, (store, index) = read_config(settings), open_dataset(settings)
        scorer = open_scorer(settings["SCORER_URI"], store)
        if not scorer:
            raise InputError("SCORER_URI is none, so there is nothing to score with.")
        frontier = frontier_of(settings, store) if opts.follow else None
        waiting = frontier.counts().waiting if frontier else 0

        def rescore(page: IndexedPage, capture: Capture) -> tuple[bool, bool]:
            score = score_capture(scorer, capture, config.follow_threshold)
            if frontier and not page.row.is_added and (page.label or score).fit:
                frontier.follow(
                    page.row.capture_id.page, links_to_follow(capture.record), score.value
                )
            index.put_score(page.row.id, score)
            return bool(page.score and page.score.fit), score.fit

        pages = select(index, Selection(verdict="none" if opts.unscored else None))
        changes = Counter(over_captures(store, pages, rescore, "Scoring"))
        print(
            f"Scored {changes.total():,} captures with {scorer.version}: "
            f"{changes[False, True]:,} became fit, {changes[True, False]:,} became unfit."
        )
        if frontier:
            print(f"Queued {frontier.counts().waiting - waiting:,}. {how_to_go_on()}")
