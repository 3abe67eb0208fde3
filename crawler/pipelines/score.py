import logging

import msgspec
from itemadapter import ItemAdapter

from classifier.scorer import ScorerDownError
from crawler.pipelines.base import PagePipeline
from pagestore.rows import Score

logger = logging.getLogger("pagetruth.score")


class ScorePipeline(PagePipeline):
    """Scores a capture, and so decides whether it is fit. An outage leaves it for later."""

    _was_down = False

    def process_page(self, page: ItemAdapter) -> None:
        scorer, threshold = self.run.scorer, self.run.config.follow_threshold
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
                self._was_down = True
                return
            if self._was_down:
                self._was_down = False
                self.run.frontier.resume_postponed()
        self.run.index.put_score(page["row"].id, page["score"])
