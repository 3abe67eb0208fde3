import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from pagetruth.records.errors import InputError

if TYPE_CHECKING:
    from classifier.examples import Example
    from pagetruth.records.rows import IndexedPage
    from pagetruth.store.captures import Capture


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Train a classifier on your labels, and compare it with the current one"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--only-mine", action="store_true", help="leave out the shipped model's examples"
        )
        parser.add_argument(
            "-o", "--output", type=Path, help="also write the model here, and its report beside it"
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from classifier.model import require_xgboost

        require_xgboost()
        from classifier.examples import shipped_examples
        from classifier.report import write_report
        from classifier.retraining import check_enough, retrain
        from classifier.scorer import current_model
        from crawler.config.places import open_dataset, open_search_index
        from pagetruth.store.batch import over_captures

        store, index = open_dataset(settings)
        current = current_model(settings["SCORER_URI"], store)
        pages = list(open_search_index(store, index).labelled())
        apart = [page for page in pages if page.label and page.label.held_out]
        used = [page for page in pages if page.label and not page.label.held_out]
        check_enough([page.label.fit for page in used if page.label], len(apart))
        labelled = list(over_captures(store, used, _example, "Reading labelled captures"))
        held_out = list(over_captures(store, apart, _example, "Reading the random sample"))
        check_enough([example.fit for example in labelled], len(held_out))

        shipped = [] if opts.only_mine else shipped_examples()
        print(f"Training on {len(labelled):,} of your labels and {len(shipped):,} shipped examples")
        model, comparisons = retrain(labelled, held_out, shipped, current)
        files = {
            ".json": model.content,
            ".html": write_report(model, current, comparisons).encode(),
        }
        for ending, content in files.items():
            store.put(f"models/{model.version}{ending}", content)
        for comparison in comparisons:
            print(f"{comparison.title} ({len(comparison.examples):,}), balanced accuracy:")
            for name, metrics in comparison.metrics().items():
                print(f"  {name:<14} {metrics.balanced_accuracy:.3f}")
        saved = f"{store.location}/models/{model.version}"
        print(f"Report: {saved}.html\nUse the new model with -s SCORER_URI={saved}.json")
        try:
            if opts.output:
                opts.output.with_suffix(".html").write_bytes(files[".html"])
                opts.output.write_bytes(files[".json"])
        except OSError as error:
            raise InputError(f"Cannot write {opts.output}: {error.strerror}") from error


def _example(page: "IndexedPage", capture: "Capture") -> "Example":
    from classifier.examples import Example
    from classifier.features import extract_features

    assert page.label
    return Example(
        page=page.row.url,
        viewport=page.row.viewport,
        group=page.row.site,
        source="user",
        fit=page.label.fit,
        reason=page.label.reason or "",
        elements=len(capture.record.elements),
        features=extract_features(capture),
    )
