"""What is masked in text, URLs and markup, and what is left."""

import base64
from types import SimpleNamespace

import pytest

from pagetruth.export.masking.markup import masked_attributes, masked_html
from pagetruth.export.masking.masker import Masker
from pagetruth.export.masking.phones import regions_of
from pagetruth.records.labels import MASK
from pagetruth.records.record import Profile
from tests.export.exporting import KEYS


def rest_of(text):
    return text.replace(MASK, "")


@pytest.mark.parametrize(
    "private",
    [
        *["a.b+c@mail.example.org", "jürg@bäckerei.ch", "anna [at] bakery [dot] example"],
        *["o'neil@163.com", "+41 31 555 01 23", "+1 (415) 555-0123", "(415) 555-0123"],
        *["1-800-555-0123", "415.555.0123", "415 555 0123", "1-800-555-BAKE", "020 7946 0123"],
        *["01 23 45 67 89", "01.23.45.67.89", "030/12345678", "+49 (0)30 1234567", "138 0013 8000"],
        *["00971 4 555 0123", "4111 1111 1111 1111", "378282246310005", *KEYS],
    ],
)
def test_it_is_masked_on_any_page(private):
    assert rest_of(Masker().text(f"Use {private}, please.")) == "Use , please."


@pytest.mark.parametrize(
    ("region", "number"),
    [("CN", "13800138000"), ("ES", "612 345 678"), ("DK", "32 12 34 56"), ("IT", "333 1234567")],
)
def test_a_local_number_is_masked_in_its_region_alone(region, number):
    assert rest_of(Masker((region,)).text(number)) == ""
    assert Masker(("US",)).text(number) == number


@pytest.mark.parametrize(
    ("url", "language", "locale", "regions"),
    [
        ("https://a.com/", "zh-Hans", None, ("CN",)),
        ("https://a.co.uk/", "pt-BR", None, ("GB", "BR")),
        ("http://127.0.0.1/", "", "de-CH", ("CH",)),
    ],
)
def test_the_region_comes_from_the_page(url, language, locale, regions):
    record = SimpleNamespace(final_url=url, language=language, profile=Profile(locale=locale))
    assert regions_of(record) == regions


@pytest.mark.parametrize(
    "plain",
    [
        *["logo@2x.png", "logo@dark.png", "@anna", "vue@3.4.0-beta.min", "01.02.2024 10:30"],
        *["2024-01-02", "21-07-16 21/07/2016", "2019-2020", "0.123456789", "$1 250 000 000"],
        *["612 345 678 €", "31.250.000", "192.168.100.200", "4111 1111 1111 1112", "NJ 08080-2238"],
        *["ISBN 978-3-16-148410-0", "0-306-40615-2", "ISBN 0306406152", "0 1 2 3 4 5 6 7 8 9"],
        *["1700000000000", "08:00 - 17:00", "08.00 - 17.00", "version 10.0.19045.3803"],
        *["Order 0301234567", "550e8400-e29b-41d4-a716-446655440000", "app.4f9a1c7e3b2d8a60.js"],
        *["Password: required", "sk-folding-cube-spinner-2", "c-.047 4.344 3.035 8.34"],
    ],
)
def test_it_is_left(plain):
    assert Masker(("US", "DE", "DK", "ES", "CN")).text(plain) == plain


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Tel: 2345 6789, No. 2345 6789", "Tel: , No. 2345 6789"),
        ("Suite 200 415-555-0123 9am", "Suite 200  9am"),
        ("415-555-0123/415-555-0124", "/"),
        ("Password: hunter22", "Password: "),
        ("Authorization: Bearer 0a1b2c3d4e5f6a7b8c9d0e", "Authorization: Bearer "),
    ],
)
def test_words_around_a_value_stay(text, rest):
    assert rest_of(Masker(("US",)).text(text)) == rest


@pytest.mark.parametrize(
    ("code", "rest"),
    [
        ("/p.png?e=ann@example.com&w=2", "/p.png?e=&w=2"),
        ("/go?to=%2Fp%3Fe%3Dann%2540example.com%26w", "/go?to=%2Fp%3Fe%3D%26w"),
        ("/faces/ann@example.com.png", "/faces/.png"),
        ("?password=open%26sesame&api_key=9f8e7d6c5b&key=name", "?password=&api_key=&key=name"),
        ("?phone=138+0013+8000&n=%2B14155550123", "?phone=&n="),
        ("?n=4111111111111111&user_id=4111111111111111", "?n=&user_id=4111111111111111"),
        ("postgres://ann:pw@db/shop", "postgres://@db/shop"),
        (r'{"to":"\u003cann\u0040example.com\u003e"}', r'{"to":"\u003c\u003e"}'),
        (r'"{\"accessToken\":\"a1b2c3d4e5\"}"', r'"{\"accessToken\":\"\"}"'),
        ("{password:form.password,n:0301234567}", "{password:form.password,n:0301234567}"),
    ],
)
def test_urls_and_scripts_are_read_through_their_escapes(code, rest):
    assert rest_of(Masker(("DE",)).code(code)) == rest


@pytest.mark.parametrize(
    ("html", "rest"),
    [
        ('<a href="tel:5550123" title="a@b.example">x</a>', '<a href="tel:" title="">x</a>'),
        ("<b>anna</b>@<!-- -->bakery.example", "<b></b><!-- -->"),
        ("<p>anna&#64;bakery.example, 020&nbsp;7946&nbsp;0123", "<p>, "),
        ('<input name="user[password]" value="a1b2c3">', '<input name="user[password]" value="">'),
        ('<meta name="csrf-token" content="a1b2c3d4">', '<meta name="csrf-token" content="">'),
        ('<p data-token="a1b2c3d4" data-key="a1b2c3d4">', '<p data-token="" data-key="a1b2c3d4">'),
        ("<style>p{background:url(/?a@b.example)}</style>", "<style>p{background:url(/?)}</style>"),
        ('<path d="M0 4111 1111 1111 1111"/>a@b.example', '<path d="M0 4111 1111 1111 1111"/>'),
        ("<td>020</td><td>79460123</td>", "<td>020</td><td>79460123</td>"),
    ],
)
def test_markup(html, rest):
    assert rest_of(masked_html(Masker(), html)) == rest


def test_a_drawing_packed_in_an_attribute_is_masked():
    packed = base64.b64encode(b"<svg><text>anna@bakery.example</text></svg>").decode()
    source = masked_attributes(Masker(), {"src": f"data:image/svg+xml;base64,{packed}"})["src"]
    assert (
        rest_of(base64.b64decode(source.partition(",")[2]).decode()) == "<svg><text></text></svg>"
    )
