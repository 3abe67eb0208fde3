"""Saved copies of real websites: those of the classifier's sources that have a fit page."""

from pathlib import Path

from classifier.examples import shipped_examples
from classifier.recipe.sources import Source, sources
from classifier.recipe.tables import set_aside_examples
from classifier.recipe.unpacking import unpack


def saved_sites() -> list[Source]:
    examples = shipped_examples() + set_aside_examples()
    fit = {example.page.partition("/")[0] for example in examples if example.fit}
    return [s for s in sources().values() if s.kind == "folder" and s.site in fit]


def unpack_saved(clones: Path, folder: Path) -> None:
    for source in saved_sites():
        if not (folder / source.site).exists():
            unpack(source, clones, folder / source.site)
