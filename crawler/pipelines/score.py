import logging
from dataclasses import dataclass

from itemadapter import ItemAdapter

from classifier.scorer import Scorer, score_capture
from crawler.pipelines.base import PagePipeline
from pagetruth.frontier import Queue
from pagetruth.records.errors import ScorerDownError
from pagetruth.records.fitness import judged
from pagetruth.records.rows import Score
from pagetruth.store.index import Index

logger = logging.getLogger("pagetruth.score")


@dataclass(eq=False, repr=False)
class ScorePipeline(PagePipeline):
    """Scores a capture, and so decides whether it is fit. An outage leaves it for later."""

    step = "score"
    _was_down = False

    scorer: Scorer | None
    threshold: float | None
    index: Index
    frontier: Queue

    def process_page(self, page: ItemAdapter) -> None:
        scorer, threshold = self.scorer, self.threshold
        if not (page["capture"] and scorer):
            return
        score: Score | None = page["score"]
        profile = page["row"].profile
        if score and score.model == scorer.version and profile and profile.has_credentials:
            score = None  # the verdict needs the reasons, which depend on the threshold
        if score:  # an earlier run's, or that of `scrapy rescore`
            page["score"] = judged(score, page["capture"].record, threshold)
        else:
            try:
                page["score"] = score_capture(scorer, page["capture"], threshold)
            except ScorerDownError as error:
                if not self._was_down:
                    logger.warning("%s Captures are kept, and scored when it is back.", error)
                self._was_down = self._attempt(page).awaits_score = True
                return
            if self._was_down:
                self._was_down = False
                self.frontier.resume_postponed()
        self.index.put_score(page["row"].id, page["score"])
