from itemadapter import ItemAdapter

from crawler.pipelines.base import PagePipeline
from pagestore.rows import Score


class ScorePipeline(PagePipeline):
    """Scores a capture, and so decides whether it is fit."""

    def process_page(self, page: ItemAdapter) -> None:
        scorer = self.run.scorer
        if not (page["capture"] and scorer):
            return
        value = round(scorer.score(page["capture"]), 4)
        page["score"] = Score(value, value >= self.run.config.follow_threshold, scorer.version)
        self.run.index.put_score(page["row"].id, page["score"])
