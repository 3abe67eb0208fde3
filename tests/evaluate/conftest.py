import functools
import tarfile

import pytest

from pagetruth.evaluate.evaluation import evaluate
from pagetruth.evaluate.options import Options
from pagetruth.export import options as exporting
from pagetruth.export.exporter import export
from pagetruth.store.dataset import Dataset
from tests.evaluate.standin import StandIn
from tests.support.web import ROOT


@pytest.fixture(scope="session")
def chat(tmp_path_factory):
    """Exports of a stored crawl that has every task, with all rows in `test`."""
    folder = tmp_path_factory.mktemp("exports")
    with tarfile.open(ROOT / "tests" / "release" / "816e1d3.tar.xz") as archive:
        archive.extractall(folder, filter="data")

    @functools.cache
    def chat(model, turns):
        chosen = exporting.ChatOptions(model=model, turns=turns)
        options = exporting.Options(
            format="chat", chat=chosen, shares=(0, 0, 1), include_unfit=True
        )
        with Dataset.at(folder / "store") as dataset:
            export(dataset.store, dataset.index, folder / f"{model}-{turns}", options)
        return folder / f"{model}-{turns}"

    return lambda model="pixels", turns=1: chat(model, turns)


@pytest.fixture
def server():
    with StandIn() as server:
        yield server


@pytest.fixture
def score(server, tmp_path):
    def score(folder, output="out", **options):
        server.learn(folder, options.get("split", "test"))
        server.asked.clear()
        options = {"endpoint": server.url, "served_model": "small"} | options
        return evaluate(Options(export=folder, output=tmp_path / output, **options))

    return score
