"""Importing exports that LibreOffice has saved. `spreadsheets/save.py` made them."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import upload_labels
from tests.web.spreadsheets.save import FORMATS, HERE, LABELS, labelled_catalogue


@pytest.mark.parametrize("name", FORMATS)
def test_only_the_edited_row_changes_a_label(project, page, name):
    catalogue = labelled_catalogue(project.folder)
    with project.serving(SERVE_WORKER=False) as origin:
        page.goto(f"{origin}/overview")
        page.get_by_label("Imported by").fill("Cy")
        upload_labels(page, (HERE / name).read_bytes(), name)
        expect(page.get_by_role("status")).to_have_text(
            "0 added, 1 changed, 2 unchanged, 0 refused."
        )
    *untouched, edited = (page.label for page in catalogue.labelled())
    assert untouched == [LABELS["a.com"], LABELS["b.com"]]
    assert edited.by == "Cy"
    assert edited.reason == "blocked"
