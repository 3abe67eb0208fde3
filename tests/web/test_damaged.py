"""A capture whose files are damaged keeps its labels, and the app shows them."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from pagetruth.frontier import Politeness, open_frontier
from pagetruth.frontier.crawl_state import FrontierState
from pagetruth.records.rows import Label
from pagetruth.store.dataset import Dataset
from pagetruth.store.verify.findings import Fault, Finding
from pagetruth.store.verify.repair import Repair
from pagetruth.web.dataset import ServedDataset
from pagetruth.web.server import create_app
from tests.store.labelling import put_label


@pytest.fixture
def app(catalogue_of, tmp_path):
    search_index = catalogue_of("https://example.com/lost")
    frontier = open_frontier(str(tmp_path / "frontier.sqlite"), Politeness(0, 1))
    with Dataset.at(tmp_path / "store") as dataset:
        dataset.store.provision()
        row = next(dataset.pages()).row
        put_label(search_index, row.id, Label(fit=True, by="Ada", time=datetime.now(UTC)))
        served = ServedDataset(dataset.store, search_index)
        repair = Repair(dataset.store, dataset.index, FrontierState(frontier), lambda _: None)
        yield SimpleNamespace(
            get=create_app(served, "", SimpleNamespace(frontier=frontier)).test_client().get,
            page=f"/pages/{row.id}",
            repair=lambda: repair.mend(Finding(Fault.DAMAGED, row.capture_id, detail="No file")),
        )
    frontier.close()


def test_before_a_repair_it_is_in_the_gallery(app):
    assert "labelled fit" in app.get("/").text
    assert app.get(app.page).status_code == 200
    assert app.get(f"{app.page}/record").status_code == 404


def test_after_a_repair_it_is_among_the_failures_with_its_label(app):
    app.repair()
    failures = app.get("/failures?reason=damaged").text
    assert "https://example.com/lost" in failures
    assert "labelled fit" in failures
    assert ",Ada," in app.get("/labels.csv").text
    assert app.get("/overview").status_code == 200
