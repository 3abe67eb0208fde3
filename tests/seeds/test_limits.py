import gzip
import io
import zipfile

import pytest

from pagetruth.records.errors import InputError
from pagetruth.seeds import SeedList, limits
from tests.seeds.files import NAN_WORKBOOK, raw_workbook, zipped

LONG_STRING = f"<si><t>{'x' * 900_000}</t></si>"
LONG_CELL = '<c t="s"><v>2</v></c>'


def packed(method, name="a", content="a.com"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


REFUSED = {
    "line 1 has more than 16,384 cells": lambda: gzip.compress(b"a.com" + b",a" * 20_000),
    "line 301 has more than 16,384": lambda: "1,a.com\n" * 300 + '"1",a.com' + "," * 20_000,
    "50,000,000 lines": lambda: gzip.compress(b"\n" * 1_000_000) * 51,
    "10,000 files": lambda: zipped(**dict.fromkeys(map(str, range(10_001)), "")),
    "not compressed with deflate": lambda: packed(zipfile.ZIP_BZIP2, "xl/workbook.xml"),
    "row 3 of the sheet Sites is damaged .*NaN": lambda: NAN_WORKBOOK,
    "row 3 of the sheet Sites is damaged .*range": lambda: raw_workbook(f"<row>{LONG_CELL}</row>"),
    "the workbook is damaged .*mismatched": lambda: raw_workbook("<row>"),
    "the workbook is damaged .*Content_Types": lambda: zipped(**{"xl/workbook.xml": ""}),
    "a row or a cell has more than 4,000,000": lambda: raw_workbook(
        f'<row><c t="str"><v>{"x" * 5_000_000}</v></c></row>'
    ),
    "a cell has more than 4,000,000": lambda: raw_workbook(
        strings=f"<si><t>{'x' * 5_000_000}</t></si>"
    ),
    "a cell has more than 100,000 XML": lambda: raw_workbook(f"<row>{'<c/>' * 150_000}</row>"),
    "300,000 XML elements": lambda: raw_workbook(strings="<row/>" * 300_001),
    "an XML tag has more": lambda: raw_workbook(after_rows=f'<a b="{"x" * 5_000_000}"/>'),
    "an XML namespace has more": lambda: raw_workbook(after_rows=f'<a xmlns="{"x" * 201}"/>'),
    "declares XML entities": lambda: raw_workbook(prologue='<!DOCTYPE a [<!ENTITY b "c">]>'),
    "row 3 has more than 1,000,000 characters": lambda: raw_workbook(
        f"<row>{LONG_CELL * 2}</row>", LONG_STRING
    ),
    "200,000,000 characters": lambda: raw_workbook(
        f'<row><c t="s"><v>1</v></c>{LONG_CELL}</row>' * 230, LONG_STRING
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_is_damaged_or_past_a_limit_is_refused_with_the_cause(read, cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause]())


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_UNPACKED_BYTES", gzip.compress(b"a.com\n" + b"# comment\n" * 10_000)),
        ("MAX_UNPACKED_BYTES", zipped(a="a.com\n" * 10_000)),
        ("MAX_INNER_ARCHIVE_BYTES", gzip.compress(gzip.compress(b"a.com") + bytes(50_000))),
        ("MAX_WORKBOOK_BYTES", raw_workbook("<row/>" * 2000)),
        ("MAX_LINES_BEFORE_ROWS", b"a.com\n" + b"#\n" * 11_000),
        ("MAX_SHEET_ROWS", raw_workbook('<row r="11000"/>')),
        ("MAX_OTHER_BYTES", raw_workbook(after_rows=" " * 50_000)),
        ("MAX_KEPT_BYTES", raw_workbook(strings="<si><t>text</t></si>" * 1000)),
        ("MAX_SHARED_STRINGS", raw_workbook(strings="<si/>" * 10_000)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_limits_that_are_slow_to_reach_refuse_on_opening(monkeypatch, limit, content):
    SeedList("sites", file=io.BytesIO(content))
    monkeypatch.setattr(limits, limit, 10_000)
    with pytest.raises(InputError, match="more than 10,000"):
        SeedList("sites", file=io.BytesIO(content))


def test_rows_as_wide_as_excels_and_an_overlong_line_leave_the_rest_readable(read):
    assert read(f"url{',' * 16_383}\na.com{',' * 16_383}\n") == ["https://a.com/"]
    _, long, last = read(f"a.com\nb.com/{'x' * 2_500_000}\nc.com")
    assert long.reason == "is longer than 4096 characters"
    assert last == "https://c.com/"


def test_long_rows_make_short_batches():
    content = ("a.com" + f",{'x' * 1000}" * 60 + "\n").encode() * 400
    sizes = [len(batch) for batch in SeedList("sites", file=io.BytesIO(content)).batches()]
    assert sum(sizes) == 400
    assert len(sizes) == 2


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_may_be_packed_by_other_methods(read, method):
    content = packed(method, content="".join(f"site{n}.com\n" for n in range(3000)))
    assert read(content) == [f"https://site{n}.com/" for n in range(3000)]
    with pytest.raises(InputError):
        read(content[:200] + bytes(50) + content[250:])
