import gzip
import io

import pytest

from pagetruth.records.errors import InputError
from pagetruth.records.label_history import Entry
from pagetruth.web import label_files
from pagetruth.web.label_files import export_labels, import_labels
from tests.seeds.files import NAN_WORKBOOK, formulas_in, zipped
from tests.store.labelling import put_label


def load(catalogue, content):
    content = content.encode() if isinstance(content, str) else content
    return import_labels(io.BytesIO(content), catalogue, "me")


@pytest.mark.parametrize("name", ["a;=1+1;b", "a\t@b", "=Ada", "'=Ada", "a;'-b"])
def test_an_export_has_no_formula_and_comes_back_the_same(catalogue_of, name):
    catalogue = catalogue_of("a.com/;=1+1;b")
    load(catalogue, "url,label\na.com/;=1+1;b,fit")
    (page,) = catalogue.labelled()
    label = type(page.label)(fit=True, reason=None, by=name, time=page.label.time)
    put_label(catalogue, page.row.id, None)
    put_label(catalogue, page.row.id, label)
    exported = export_labels(catalogue)[0].decode()
    assert formulas_in(exported) == []
    put_label(catalogue, page.row.id, None)
    assert load(catalogue, exported.replace("id,", "other,", 1)).problems == []
    assert catalogue.get(page.row.id).label == label


def test_messages_spell_out_escapes(catalogue_of):
    catalogue = catalogue_of("a.com")
    content = "url,label,by,time\na.com,unfit,\x1b[2J,2001-01-01"
    load(catalogue, "url,label,by\na.com,fit,\x1b[2J")
    assert load(catalogue, content).problems == [r"Line 2: \x1b[2J has labelled it otherwise since"]
    with pytest.raises(InputError, match=r"\(\\x1b\[2J, b\)"):
        load(catalogue, zipped(**{"\x1b[2J": "", "b": ""}))


def test_a_guessed_encoding_finds_the_capture_or_is_named(catalogue_of):
    content = "url;label\nпример.рф;fit\nпочта.рф;fit".encode("cp1251")
    result = load(catalogue_of("пример.рф"), content)
    assert result.labels == 1
    assert "windows-1251" in result.problems[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (NAN_WORKBOOK, "damaged .*NaN"),
        (gzip.compress(b"url,label\na.com" + b",a" * 20_000), "16,384 cells"),
        (gzip.compress(b"url,label\n" + b"a,b\n" * 2_000_000, 1), "2,000,000 lines"),
        (b"url,label\na.com,fit\n" + b"b.com,fit\n" * 11, "10 bad rows .* 1 were imported"),
    ],
    ids=["nan", "wide", "long", "bad rows"],
)
def test_unusable_files_name_the_cause(catalogue_of, monkeypatch, content, cause):
    monkeypatch.setattr(label_files, "MAX_PROBLEMS", 10)
    with pytest.raises(InputError, match=cause):
        load(catalogue_of("a.com"), content)


def test_held_out_is_read_in_any_number_format_and_never_guessed(catalogue_of):
    catalogue = catalogue_of("a.com")
    result = load(catalogue, "url;label;held_out\na.com;1,00;1.00E+00\na.com;fit;WAHR")
    assert result.problems == ["Line 3: held_out is 'WAHR', not 1 or 0"]
    assert [(p.label.fit, p.label.held_out) for p in catalogue.labelled()] == [(True, True)]
    assert (
        load(catalogue, "url,label\na.com,unfit").summary
        == "0 added, 1 changed, 0 unchanged, 0 refused"
    )
    assert [(p.label.fit, p.label.held_out) for p in catalogue.labelled()] == [(False, True)]


@pytest.fixture
def exported(catalogue_of):
    """Ada's label, its export, and what gives everyone's labels."""
    catalogue = catalogue_of("a.com", "b.com")
    load(catalogue, "url,label,reason,by,time\na.com,unfit,blank,Ada,2026-01-02T03:04:05.678Z")
    (page,) = catalogue.labelled()

    def labels():
        found = catalogue.label_history(page.row.id).labels
        return {by: label.reason or "fit" for by, label in found.items()}

    return catalogue, export_labels(catalogue)[0].decode(), labels


def test_an_old_export_takes_back_no_change(exported):
    catalogue, text, labels = exported
    assert load(catalogue, text.replace(".678000", "")).summary.startswith(
        "0 added, 0 changed, 1 unch"
    )
    load(catalogue, "url,label,reason,by\na.com,unfit,overlap,Ada")
    assert load(catalogue, text).problems == ["Line 2: Ada has labelled it otherwise since"]
    assert labels() == {"Ada": "overlap"}
    page_id = next(catalogue.labelled()).row.id
    catalogue.change_labels(page_id, lambda history: history.with_entry(Entry(by="Ada")))
    assert load(catalogue, text).problems == ["Line 2: Ada has removed that label since"]
    assert labels() == {}


def test_an_edited_row_is_the_importers_as_of_now(exported):
    catalogue, text, labels = exported
    edited = text.replace("unfit,blank", "fit,")
    assert [load(catalogue, edited).summary[:18] for _ in range(2)] == [
        "0 added, 1 changed",
        "0 added, 0 changed",
    ]
    label = next(catalogue.labelled()).label
    assert labels() == {"Ada": "blank", "me": "fit"}
    assert label.by == "me"
    assert label.time.date().isoformat() > "2026-01-02"


def test_anothers_older_label_is_kept_beside_and_all_are_exported(exported):
    catalogue, _, labels = exported
    assert load(catalogue, "url,label,by,time\na.com,fit,Bob,2001-01-01").summary.startswith(
        "1 added"
    )
    assert list(labels().items()) == [("Bob", "fit"), ("Ada", "blank")]
    assert export_labels(catalogue)[1] == 2


def test_contradictions_and_the_future_are_refused(exported):
    catalogue, text, labels = exported
    other = text.splitlines()[1].replace("a.com", "b.com")
    content = (
        f"{text.splitlines()[0]}\n,b.com,,fit\n,a.com,,fit,,Cy,2999-01-01\n{other}\n,b.com,,unfit"
    )
    assert load(catalogue, content).problems == [
        "Line 2: lines 2 and 5 contradict each other",
        "Line 3: the time 2999-01-01 lies in the future",
        "Line 4: its id and its url are of different captures",
        "Line 5: lines 2 and 5 contradict each other",
    ]
    assert len(list(catalogue.labelled())) == 1
    assert labels() == {"Ada": "blank"}
