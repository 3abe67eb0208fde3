import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extensions.feeds import SpreadsheetSafeExporter
from pagetruth.seeds.formulas import as_text, without_marks
from tests.seeds.files import formulas_in


def feed(value):
    exporter = SpreadsheetSafeExporter(file := io.BytesIO())
    exporter.export_item({"url": "https://a.com/", "text": value, "nested": {"alt": str(value)}})
    exporter.finish_exporting()
    return file.getvalue().decode()


@pytest.mark.parametrize(
    "text", ["=1", "a;=1+1;b", "a\t@SUM(1)\tb", "a; +1", 'a;"-1', "a\n=1", "a\r=1", b"a;=1"]
)
def test_a_feed_has_no_formula_under_any_separator_and_its_json_is_unchanged(text):
    assert formulas_in(feed(text)) == []
    (row,) = csv.DictReader(io.StringIO(feed(text), newline=""))
    assert json.loads(row["nested"]) == {"alt": str(text)}


def test_other_text_and_numbers_are_left_alone():
    assert "a; b = -1" in feed("a; b = -1")
    assert ",-5," in feed(-5)


@given(st.text("a;\t\r\n '\"=-", max_size=8))
def test_marks_can_be_taken_off_again(text):
    assert without_marks(as_text(text)) == text
