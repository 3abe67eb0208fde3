import io

import pytest

from pagetruth.net.urls import columns_of, parse_url
from pagetruth.records.errors import InputError
from pagetruth.seeds import SeedList, SeedOptions

ROWS = {
    "cp1251": [("пример.рф", "Пример сайта"), ("почта.рф", "Почта России")],
    "gbk": [("例子.中国", "示例网站"), ("新华网.中国", "新华通讯社")],
    "shift_jis": [("例え.jp", "例のサイト"), ("日本語.jp", "日本語の案内")],
    "cp949": [("예시.한국", "예시 사이트"), ("서울.kr", "서울특별시")],
    "cp1252": [("bücher.de", "Bücher für alle"), ("café.fr", "Café de l’Élysée")],
}
UNICODE = ["utf-8", "utf-8-sig", *(f"utf-{n}{end}" for n in (16, 32) for end in ("", "-le", "-be"))]
ROWS |= {name: [("пример.рф", "例のサイト 🙂"), ("bücher.de", "Bücher")] for name in UNICODE}


def seeds_of(content, **options):
    return list(SeedList("sites.csv", SeedOptions(**options), io.BytesIO(content)))


@pytest.mark.parametrize("pairs", [1, 25])
@pytest.mark.parametrize("encoding", ROWS)
def test_addresses_and_columns_are_decoded_and_a_guess_is_named_once(encoding, pairs, caplog):
    rows = ROWS[encoding] * pairs
    text = "url,name\n" + "".join(f"{host},{name}\n" for host, name in rows)
    found = [(seed, columns_of(seed)) for seed in seeds_of(text.encode(encoding))]
    assert found == [(parse_url(host), {"name": name}) for host, name in rows]
    assert caplog.text.count("-a encoding") == (encoding not in UNICODE)


@pytest.mark.parametrize("encoding", ["cp1251", "cp1252", "utf-8", "utf-16-le"])
def test_the_first_foreign_letter_may_come_after_megabytes(encoding):
    host = ROWS[encoding][0][0]
    text = "a.com\n" + f"# {'x' * 997}\n" * 2500 + host
    assert seeds_of(text.encode(encoding))[-1] == parse_url(host)


def test_the_warning_shows_the_encoding_and_the_address_that_it_gives(caplog):
    seeds_of("a.com\nпример.рф\n".encode("cp1251"))
    assert "guessed to be windows-1251, which makes line 2 пример.рф." in caplog.text


def test_nothing_is_said_of_a_named_encoding_or_a_guess_that_no_address_needs(caplog):
    seeds_of("пример.рф".encode("cp1251"), encoding="cp1251")
    (seed,) = seeds_of("url,name\na.com,Пример сайта".encode("cp1251"))
    assert columns_of(seed) == {"name": "Пример сайта"}
    assert caplog.text == ""


def test_an_address_that_the_encoding_cannot_decode_is_a_bad_row():
    _, rejection = seeds_of("a.com\nbücher.de".encode("cp1252"), encoding="utf-8")
    assert rejection.reason == "is not utf-8 text; name the encoding with -a encoding=NAME"


def test_a_misread_first_address_is_not_dropped_as_a_header(caplog):
    content = "żółw.ąę\na.com".encode("cp1250")
    assert len(seeds_of(content)) == 2
    assert "line 1" in caplog.text
    assert "-a encoding" in seeds_of(content, encoding="utf-8")[0].reason


def test_a_refusal_names_the_guess():
    with pytest.raises(InputError, match=r"no column 'Сайт'.* windows-1251; -a encoding"):
        seeds_of("Адрес\nпример.рф".encode("cp1251"), column="Сайт")


def test_an_end_of_file_mark_does_not_hide_the_encoding():
    assert seeds_of("bücher.de\r\n\x1a".encode("cp1252")) == [parse_url("bücher.de")]


def test_a_stray_zero_does_not_make_a_list_utf_16():
    text = "url,name\nexample.com,fit\0,Zoë Müller\nbücher.de,José\n"
    assert seeds_of(text.encode()) == [parse_url("example.com"), parse_url("bücher.de")]


def test_a_list_joined_from_utf8_and_windows_1252(read):
    joined = "bücher.de\nпример.рф\n".encode() + "münchen.de\n".encode("cp1252")
    assert read(joined) == read("bücher.de\nпример.рф\nmünchen.de\n")
