"""Credentials and secret fields stay out of a capture, and ordinary values stay in."""

import copy
import json
from urllib.parse import quote

import pytest

import pagetruth
from pagetruth.browser.capture.redaction import MARK, Redactor
from pagetruth.records.record import encode_record
from tests.browser.capturing import element
from tests.support.web import Site

SESSION = "f3a9c27be41d4c0f9b7a55e0d8c6b213"
UUID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
ORDINARY = {
    "last_keyword": "iphone-15",
    "author": "ann-smith",
    "sidebar": "is-collapsed",
    "sort_key": "created_at",
    "auth_method": "google-oauth2",
    "last_login": "2024-01-05T10:20:30.123Z",
    "session": "logged-in",
    "seen": "iphone-15-pro-max-256gb",
    "model": "SamsungGalaxyS24Ultra",
    "workspace_id": UUID,
}
FIELDS = {
    "label": "<label>Card number <input id=label value='1111 2222 3333'></label>",
    "valid": "<input id=valid value='4242 4242 4242 4242' data-value=4242424242424242>",
    "cardNo": "<input id=cardNo value=22223333444455>",
    "cvc": "<input id=cvc placeholder=CVC value=73519>",
    "cell": "<table><tr><td>Kartennummer:<td><input id=cell value=33334444555566></table>",
    "pointed": "<b id=b>验证码</b><input id=pointed aria-labelledby=b value=918273>",
    "pin": "<input id=pin name=user_pin value=86420>",
    "russian": "<input id=russian aria-label=Пароль value=tajnyj>",
    "shown": "<p><input id=shown value=hunt3r!x><button aria-label='Hide password'>x</button></p>",
    "part": "<fieldset><legend>OTP</legend><input id=part maxlength=4 value=QZXJ></fieldset>",
    "area": "<textarea id=area>Use 378282246310005</textarea><a href=# aria-labelledby=area></a>",
    "framed": "<iframe height=50 srcdoc='<input id=framed name=otp value=564738>'></iframe>",
}
VALUES = ["1111 2222", "4242", "22223333", "73519", "33334444", "918273", "86420", "tajnyj"]
VALUES += ["hunt3r", "QZXJ", "378282246310005", "564738"]
KEPT = {
    "Order number": "4242424242424241",
    "IMEI": "356938035643809",
    "Name on card": "Ann Smith",
    "Promo code": "SPRING24",
    "Pin title": "Kitchens",
    "Shipping": "12345",
    "Password hint": "First pet",
    "Passport number": "X1234567",
}
PAGE = f"""<!doctype html><h1 id=word class=iphone-15>iphone-15</h1><a href=/iphone-15>More</a>
<a href="/feed?t={SESSION}">Feed</a><p id=key>Key {SESSION}</p>
<p id=wrapped style="width:150px;word-break:break-all;text-transform:uppercase">Yours<br>
{SESSION}</p>
<p id=cut style="width:150px;overflow:hidden;text-overflow:ellipsis">{SESSION}</p>
<input id=field value={SESSION}><p id=unseen data-session={SESSION}>Hello</p>
<p id=mirror>4242 4242 4242 4242</p><input id=dots type=password value=d0tted-out>
{"".join(f"<div>{field}</div>" for field in FIELDS.values())}
{"".join(f"<label>{name} <input value='{value}'></label>" for name, value in KEPT.items())}"""


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    cookies = [
        {"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}
        for name, value in {"last_keyword": "iphone-15", "sid": SESSION}.items()
    ]
    login = tmp_path_factory.mktemp("secrets") / "login.json"
    login.write_text(json.dumps({"cookies": cookies}))
    with Site() as site:
        site["/"] = PAGE
        return pagetruth.capture(site.url(), storage_state=login)


def is_covered(shot, box):
    x, y, width, height = box
    return len(shot.image.crop((x, y, x + width, y + height)).getcolors(1 << 24)) == 1


@pytest.mark.parametrize(("name", "value"), ORDINARY.items())
def test_an_ordinary_value_is_no_secret(name, value):
    assert Redactor([(name, value)]).text(f"a {value} b") == f"a {value} b"


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("PHPSESSID", "abc-123", "abc-123"),
        ("X-Api-Key", "team-key-1", "team-key-1"),
        ("authorization", "Bearer my-token", "my-token"),
        ("u", SESSION, SESSION),
        ("id", UUID, UUID),
        ("last_session", UUID, UUID),
        ("current_user", JWT, JWT),
        ("wordpress_logged_in_1", f"ann%7C1700000000%7C{SESSION}", SESSION),
        ("cookie", "theme=dark; sid=abc-123", "abc-123"),
        ("state", json.dumps({"user": json.dumps({"accessToken": "abc-123"})}), "abc-123"),
        ("state", quote(json.dumps({"session": {"id": "abc-123"}})), "abc-123"),
        ("", json.dumps([{"o": [{"k": "refreshToken", "v": "abc-123"}]}]), "abc-123"),
        ("state", "[" * 5000 + SESSION, SESSION),
        ("password", "a b&c!d", "a b&amp;c!d"),
    ],
    ids=lambda given: given[:20],
)
def test_a_credential_is_known_by_its_name_or_its_look(name, value, secret):
    assert Redactor([(name, value)]).text(f"<{secret}>") == f"<{MARK}>"


def test_cached_data_beside_a_token_is_no_secret():
    stored = json.dumps({"token": JWT, "rows": [{"id": UUID, "key": "PROJ-123"}]})
    assert Redactor([("app", stored)]).text(f"{UUID} PROJ-123 {JWT}") == f"{UUID} PROJ-123 {MARK}"


def test_a_cookie_leaves_the_words_of_a_page_alone(shot):
    word = element(shot, "word")
    assert word.line_texts == ["iphone-15"]
    assert word.uncertain is None
    assert 'class="iphone-15">iphone-15<' in shot.html
    assert [link.rpartition("/")[2] for link in shot.record.links] == ["iphone-15"]


@pytest.mark.parametrize("secret", [SESSION[:8], SESSION[-8:], "d0tted", *VALUES])
def test_no_secret_is_in_the_record_or_the_html(shot, secret):
    kept = (encode_record(shot.record).decode() + shot.html).lower()
    for other in (*KEPT.values(), shot.record.url, shot.record.screenshot.file.partition(".")[0]):
        kept = kept.replace(other.lower(), "")
    assert secret.lower() not in kept


@pytest.mark.parametrize("name", ["key", "wrapped", "cut", "mirror"])
def test_a_line_that_shows_a_secret_is_covered_and_uncertain(shot, name):
    found = element(shot, name)
    assert found.uncertain == "redacted"
    assert MARK in found.line_texts
    for line, text in zip(found.lines, found.line_texts, strict=True):
        assert is_covered(shot, line) == (text == MARK)


def test_the_lines_beside_a_secret_stay(shot):
    assert element(shot, "wrapped").line_texts[0] == "YOURS"


@pytest.mark.parametrize("name", ["field", *FIELDS])
def test_a_field_that_shows_a_secret_is_covered_and_uncertain(shot, name):
    assert element(shot, name).uncertain == "redacted"
    assert is_covered(shot, element(shot, name).visible_box)


@pytest.mark.parametrize("name", ["unseen", "dots"])
def test_a_secret_that_is_not_shown_leaves_the_label_certain(shot, name):
    assert element(shot, name).uncertain is None
    assert not is_covered(shot, element(shot, name).visible_box)


def test_other_fields_keep_their_values(shot):
    values = {e.name: e.state.value for e in shot.record.elements if e.name in KEPT}
    assert values == KEPT


def test_every_list_of_urls_is_cleaned(shot):
    record = copy.deepcopy(shot.record)
    record.action_links = record.missing_parts = ["https://a.test/", f"https://a.test/?t={UUID}"]
    Redactor([("token", UUID)]).clean(record, shot.image)
    assert record.action_links == ["https://a.test/"]
    assert record.missing_parts == ["https://a.test/"]
