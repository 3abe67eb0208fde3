"""Masking what is personal, and leaving out adult pages."""

import pytest
from msgspec import json
from msgspec.structs import replace

from pagestore.captures import decode_image
from pagestore.export.adult import is_adult
from pagestore.export.personal import masked
from pagestore.export.redaction import masked_html, redacted
from pagestore.export.visual import Scene
from tests.export.test_selection import lines


@pytest.mark.parametrize(
    "personal",
    [
        *["a.b+c@mail.example.org", "jürg@bäckerei.ch", "anna [at] bakery [dot] example"],
        *["+41 31 555 01 23", "+1 (415) 555-0123", "(415) 555-0123", "1-800-555-0123"],
        *[
            "415.555.0123",
            "1-800-555-BAKE",
            "020 7946 0123",
            "01 23 45 67 89",
            "01.23.45.67.89",
            "030/12345678",
        ],
        *["+49 (0)30 1234567", "00971 4 555 0123", "4111 1111 1111 1111", "378282246310005"],
    ],
)
def test_it_is_masked(personal):
    assert set(
        masked(f"Use {personal}, please.").removeprefix("Use ").removesuffix(", please.")
    ) == {"█"}


@pytest.mark.parametrize(
    "plain",
    [
        *[
            "logo@2x.png",
            "@anna",
            "01.02.2024 10:30",
            "2024-01-02",
            "0.123456789",
            "$1 250 000 000",
        ],
        *[
            "192.168.100.200",
            "4111 1111 1111 1112",
            "ISBN 978-3-16-148410-0",
            "0 1 2 3 4 5 6 7 8 9",
        ],
        *["1700000000000", "08:00 - 17:00", "version 10.0.19045.3803"],
    ],
)
def test_it_is_left(plain):
    assert masked(plain) == plain


def test_a_caption_makes_any_number_a_phone_number():
    assert (masked("Tel: 2345 6789"), masked("No. 2345 6789")) == ("Tel: ███████", "No. 2345 6789")


def test_html_is_masked_across_inline_tags_and_in_attributes():
    html = masked_html(
        '<a href="tel:5550123" title="a@b.example">x</a><b>anna</b>@<!-- -->bakery.example'
        '<path d="M0 020 7946 0123"></path><td>020</td><td>79460123</td>'
    )
    assert html.replace("█", "") == (
        '<a href="tel:" title="">x</a><b></b><!-- -->'
        '<path d="M0 020 7946 0123"></path><td>020</td><td>79460123</td>'
    )


def test_record_and_pixels_are_masked_alike(shop):
    capture, image = redacted(shop.capture, shop.image)
    text = json.encode(capture.record).decode()
    assert [word for word in ("anna", "bakery.example", "555 01", "4111") if word in text] == []
    assert decode_image(capture.screenshot).tobytes() == image.tobytes()
    before, after = Scene(shop.capture.record, shop.image), Scene(capture.record, image)
    mail, phone, price, card = (shop.by_id[name] for name in ("mail", "phone", "price", "card"))
    span = before.children(mail)[0]
    for box in (mail.lines[-1], span.lines[0], phone.lines[0], card.visible_box):
        assert (before.has_ink(box), after.has_ink(box)) == (True, False)
    assert after.has_ink(price.lines[0]) and price.text in text


def test_both_can_be_asked_of_an_older_format(shop):
    folder = shop.export("webdataset", "--redact", "--adult-filter", "--states")
    content = b"".join(path.read_bytes() for path in folder.glob("data/*"))
    assert (b"Fresh bread" in content, b"bakery.example" in content) == (True, False)
    assert "adult" in [line["filter"] for line in lines(folder / "filtered.jsonl")]


@pytest.mark.parametrize(
    ("title", "verdict"),
    [
        ("Free porn, XXX and hentai videos", True),
        ("Adult education: sex and gender in the nude of the Renaissance", False),
        ("Court rules on porn sites", False),
    ],
)
def test_a_page_that_reads_as_adult(shop, title, verdict):
    assert is_adult(replace(shop.capture.record, title=title), "") == verdict
