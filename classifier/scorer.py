"""What the crawl knows of a model."""

from importlib import resources
from typing import Protocol

from classifier.model import Model
from pagestore.captures import Capture
from pagestore.files.fetch import open_file


class Scorer(Protocol):
    @property
    def version(self) -> str: ...

    def score(self, capture: Capture) -> float:
        """The probability that the capture is fit. Blocks; may be called from any thread."""


def open_scorer(uri: str = "") -> Scorer | None:
    """The shipped model unless `uri` names another, or is `none`."""
    if uri == "none":
        return None
    if not uri:
        shipped = resources.files("classifier") / "shipped" / "model.json"
        return Model(shipped.read_bytes(), "the shipped model")
    with open_file(uri, "model") as file:
        return Model(file.read(), uri)
