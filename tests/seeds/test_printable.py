import io
import json

import pytest

from crawler.command import report
from crawler.run.stats import RunStats
from pagetruth.records.errors import InputError
from pagetruth.records.printable import printable_json
from pagetruth.seeds import SeedList, SeedOptions
from tests.seeds.files import workbook, zipped

# XML cannot hold the escape character, but it can hold the one-byte form of "escape [".
ESCAPE, CSI = "\x1b]0;title\x07\r", "\x9b2J"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("sites", f"a{ESCAPE[:-1]},b{CSI}\na.com,b.com".encode(), {}),
        ("sites", f"url,b{CSI}\na.com,1".encode(), {"column": "other"}),
        ("sites", zipped(**{ESCAPE: "a.com", CSI: "b.com"}), {}),
        ("sites", workbook(**{CSI: [["a.com"]], "B": [["b.com"]]}), {}),
        (f"{ESCAPE}{CSI}\n\udcff", b"", {}),
    ],
    ids=["header", "choice of columns", "member", "sheet", "file name"],
)
def test_a_refusal_spells_out_escapes(name, content, options):
    with pytest.raises(InputError) as refusal:
        SeedList(name, SeedOptions(**options), io.BytesIO(content))
    assert str(refusal.value).isprintable()
    assert r"\x9b2J" in str(refusal.value)


def test_warnings_spell_out_escapes(caplog):
    content = "a.com\nпример.рф/\x1b[2J".encode("cp1251")
    _, rejection = SeedList(ESCAPE, file=io.BytesIO(content))
    RunStats().count_seeds(1, [rejection])
    assert [(m.isprintable(), r"\x1b[2J" in m) for m in caplog.messages] == [(True, True)] * 2


def test_the_command_line_spells_out_escapes_in_any_error(tmp_path, capsys):
    with pytest.raises(InputError) as refusal:
        SeedList(str(tmp_path / f"сайты{CSI}\x1b[0m"))
    report(refusal.value)
    assert r"сайты\x9b2J\x1b[0m: No such file" in capsys.readouterr().err


def test_json_keeps_its_value_without_them():
    line = printable_json(json.dumps({"сайт": ESCAPE + CSI}, ensure_ascii=False))
    assert line.isprintable() is True
    assert json.loads(line) == {"сайт": ESCAPE + CSI}
