import logging

import msgspec
from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from crawler.pipelines.base import PagePipeline
from crawler.run.parts import parts_of
from pagetruth.records.errors import ScorerDownError
from pagetruth.records.rows import Score

logger = logging.getLogger("pagetruth.score")


class ScorePipeline(PagePipeline):
    """Scores a capture, and so decides whether it is fit. An outage leaves it for later."""

    step = "score"
    _was_down = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        parts = parts_of(crawler)
        self._scorer, self._threshold = parts.scorer, parts.config.follow_threshold
        self._index, self._resume_postponed = parts.index, parts.frontier.resume_postponed

    def process_page(self, page: ItemAdapter) -> None:
        scorer, threshold = self._scorer, self._threshold
        if not (page["capture"] and scorer):
            return
        score: Score | None = page["score"]
        if score:  # an earlier run's, or that of `scrapy rescore`
            page["score"] = msgspec.structs.replace(score, fit=score.value >= threshold)
        else:
            try:
                page["score"] = scorer.score(page["capture"], threshold)
            except ScorerDownError as error:
                if not self._was_down:
                    logger.warning("%s Captures are kept, and scored when it is back.", error)
                self._was_down = self._attempt(page).awaits_score = True
                return
            if self._was_down:
                self._was_down = False
                self._resume_postponed()
        self._index.put_score(page["row"].id, page["score"])
