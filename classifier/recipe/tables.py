"""The two tables of examples: one for training, and one held out for evaluation."""

from collections.abc import Iterable
from pathlib import Path

from classifier.examples import Example, read_examples, write_examples
from classifier.recipe.sources import sources

SHIPPED = Path(__file__).parents[1] / "shipped"
_SET_ASIDE = Path(__file__).with_name("set_aside.csv")


def is_set_aside(example: Example) -> bool:
    source = sources().get(example.page.partition("/")[0])
    return source is not None and source.is_set_aside


def set_aside_examples() -> list[Example]:
    return read_examples(_SET_ASIDE)


def write_tables(examples: Iterable[Example]) -> None:
    ordered = sorted(examples, key=lambda example: (example.page, example.viewport))
    for path, is_aside in ((SHIPPED / "features.csv", False), (_SET_ASIDE, True)):
        with path.open("w", encoding="utf-8") as table:
            write_examples((e for e in ordered if is_set_aside(e) == is_aside), table)
