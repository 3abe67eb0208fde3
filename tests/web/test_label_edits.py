"""Exported labels that are edited in a spreadsheet and imported again."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from pagetruth.records.label_history import EVERYONE, Entry
from pagetruth.records.rows import Label, Unfit
from pagetruth.web.label_files import export_labels, import_labels
from pagetruth.web.wording import UNFIT_NAMES

CHANGED = "0 added, 1 changed, 0 unchanged, 0 refused"


class Capture:
    """One capture. A verdict is `fit` or a reason, and a sheet is a list of rows."""

    def __init__(self, catalogue):
        self.catalogue = catalogue
        self.id = catalogue.mentioning("a.com")[0].row.id

    @property
    def history(self):
        return self.catalogue.label_history(self.id)

    @property
    def verdicts(self):
        """The last one counts."""
        return [(by, label.reason or "fit") for by, label in self.history.labels.items()]

    def add(self, entry):
        self.catalogue.change_labels(self.id, lambda history: history.with_entry(entry))
        return entry

    def label(self, by, verdict, days_ago=0, settles=False):
        time = datetime.now(UTC) - timedelta(days=days_ago)
        reason = None if verdict == "fit" else Unfit(verdict)
        label = Label(fit=not reason, reason=reason, by=by, time=time)
        return self.add(Entry(by=by, time=time, label=label, settles=settles))

    def export(self):
        text = export_labels(self.catalogue)[0].decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))

    def load(self, sheet, importer="Cy"):
        file = io.StringIO()
        writer = csv.DictWriter(file, list(sheet[0]))
        writer.writeheader()
        writer.writerows(sheet)
        return import_labels(io.BytesIO(file.getvalue().encode()), self.catalogue, importer)


def edited(sheet, verdict):
    cells = {"label": "fit"} if verdict == "fit" else {"label": "unfit", "reason": verdict}
    return [sheet[0] | cells, *sheet[1:]]


def without_times(sheet):
    return [row | {"time": ""} for row in sheet]


def without_time_column(sheet):
    return [{name: cell for name, cell in row.items() if name != "time"} for row in sheet]


@pytest.fixture
def capture(catalogue_of):
    capture = Capture(catalogue_of("a.com"))
    capture.label("Ada", "fit", days_ago=9)
    return capture


@pytest.mark.parametrize("saved", [list, without_times])
def test_an_export_brings_back_everyones_labels_in_their_order(capture, saved):
    capture.label("Zoe", "blank", days_ago=8)
    capture.label("Bob", "error", days_ago=7, settles=True)
    sheet, before = capture.export(), capture.history.labels
    capture.add(Entry(by=EVERYONE))
    assert capture.load(saved(sheet)).summary == "3 added, 0 changed, 0 unchanged, 0 refused"
    assert list(capture.history.labels.items()) == list(before.items())
    assert not capture.history.is_disputed


def test_restored_labels_yield_to_one_made_since(capture):
    sheet = capture.export()
    capture.add(Entry(by=EVERYONE))
    capture.label("Bob", "blank")
    capture.load(sheet)
    assert capture.verdicts == [("Ada", "fit"), ("Bob", "blank")]


def test_a_removal_that_was_undone_does_not_let_an_old_export_in(capture):
    sheet = capture.export()
    capture.add(Entry(by="Ada"))
    capture.add(Entry(by=EVERYONE, undoes=capture.add(Entry(by=EVERYONE)).id))
    assert capture.load(sheet).problems == ["Line 2: Ada has removed that label since"]


@pytest.mark.parametrize("importer", ["Ada", "Cy"])
@pytest.mark.parametrize("second", ["overlap", "fit"])
def test_a_row_can_be_edited_twice(capture, importer, second):
    sheet = capture.export()
    capture.load(edited(sheet, "blank"), importer)
    assert capture.load(edited(sheet, second), importer).summary == CHANGED
    assert capture.verdicts[-1] == (importer, second)


def test_an_earlier_version_of_the_spreadsheet_is_refused(capture):
    sheet = capture.export()
    capture.load(edited(sheet, "blank"))
    capture.load(edited(sheet, "overlap"))
    refusal = "Line 2: a later version of this file has been imported"
    assert capture.load(edited(sheet, "blank")).problems == [refusal]
    assert capture.verdicts[-1] == ("Cy", "overlap")


def test_a_new_export_with_an_earlier_edit_in_it_changes_nothing(capture):
    capture.load(edited(capture.export(), "blank"))
    assert capture.load(capture.export()).summary == "0 added, 0 changed, 2 unchanged, 0 refused"


@pytest.mark.parametrize("saved", [list, without_times, without_time_column])
@pytest.mark.parametrize("corrector", ["Ada", "Bob", "Cy"])
@pytest.mark.parametrize("was_imported", [False, True])
def test_an_old_edited_file_overrides_no_correction(capture, saved, corrector, was_imported):
    sheet = saved(edited(capture.export(), "blank"))
    if was_imported:
        capture.load(sheet)
    capture.label(corrector, "overlap")
    corrected = capture.history
    capture.load(sheet)
    assert capture.history == corrected


def test_the_refusal_names_who_has_corrected_it(capture):
    sheet = edited(capture.export(), "blank")
    capture.label("Bob", "overlap")
    assert capture.load(sheet).problems == ["Line 2: Bob has labelled it otherwise since"]


def test_a_label_that_the_file_has_is_no_correction(capture):
    capture.label("Bob", "overlap", days_ago=8)
    capture.load(edited(capture.export(), "blank"))
    assert capture.verdicts == [("Ada", "fit"), ("Bob", "overlap"), ("Cy", "blank")]


def test_an_old_export_without_times_takes_back_no_change(capture):
    sheet = without_times(capture.export())
    capture.label("Ada", "overlap")
    (refusal,) = capture.load(sheet).problems
    assert "Ada has labelled it otherwise, and the row has no time" in refusal
    assert capture.verdicts == [("Ada", "overlap")]


def test_an_unknown_label_without_its_time_does_not_count_as_the_latest(capture):
    sheet = without_times(edited(capture.export(), "blank"))
    capture.load([sheet[0] | {"by": "Bob"}])
    assert capture.verdicts == [("Bob", "blank"), ("Ada", "fit")]


@pytest.mark.parametrize("saved", [list, without_times])
@pytest.mark.parametrize("is_cleared", [False, True])
def test_an_edit_is_credited_to_the_importer_and_marked(capture, saved, is_cleared):
    sheet = saved(edited(capture.export(), "blank"))
    if is_cleared:
        capture.add(Entry(by=EVERYONE))
    capture.load(sheet)
    assert capture.history.entries[-1].by == "Cy"
    assert capture.history.entries[-1].imported.by == "Cy"


def test_a_list_of_verdicts_changes_labels_but_its_repeat_does_not(capture):
    for verdict in ("unfit", "fit", "unfit"):
        capture.load([{"url": "a.com", "label": verdict}])
        assert capture.history.label.fit == (verdict == "fit")
    capture.label("Bob", "fit")
    capture.load([{"url": "a.com", "label": "unfit"}])
    assert capture.verdicts[-1] == ("Bob", "fit")


def test_an_export_under_a_former_name_makes_no_second_person(capture):
    sheet = capture.export()
    capture.catalogue.rename("Ada", "Ada L")
    capture.load(sheet)
    assert capture.verdicts == [("Ada L", "fit")]


def test_a_name_whose_accent_was_saved_apart_makes_no_second_person(capture):
    capture.label("José", "blank")
    capture.load([capture.export()[1] | {"by": "Jose\u0301"}])
    assert capture.verdicts == [("Ada", "fit"), ("José", "blank")]


def test_a_name_beyond_ascii_is_marked_as_utf_8(capture):
    assert export_labels(capture.catalogue)[0].startswith(b"id,")
    capture.label("José", "fit")
    assert export_labels(capture.catalogue)[0].startswith(b"\xef\xbb\xbfid,")


@pytest.mark.parametrize(("reason", "words"), UNFIT_NAMES.items())
def test_a_reason_is_read_as_the_screen_words_it(capture, reason, words):
    capture.load([{"url": "a.com", "label": "Unfit", "reason": words, "by": "Bob"}])
    capture.load([{"url": "a.com", "label": f"unfit ({words.lower()})", "by": "Zoe"}])
    assert capture.verdicts[1:] == [("Bob", reason), ("Zoe", reason)]
