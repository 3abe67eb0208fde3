"""Which logins and headers are the same account, and reading Playwright's files."""

import base64
import json

import pytest

from crawler.config.arguments import parse_arguments
from pagetruth.net.credentials import Login
from pagetruth.records.errors import InputError

COOKIE = {"name": "sid", "value": "a1", "domain": "a.test"}
PASSKEY = {"id": "a", "rpId": "a.test", "userHandle": "b", "privateKey": "c", "publicKey": "d"}


def bearer(**claims):
    payload = base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")
    return f"Authorization: Bearer eyJhbGciOiJIUzI1NiJ9.{payload}.c2ln"


def basic(pair):
    return f"Authorization: Basic {base64.b64encode(pair.encode()).decode()}"


def profile_id(headers, **more):
    return parse_arguments({"headers": headers, **more}).visitor.profiles[-1].id


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (bearer(sub="ann", exp=1, jti="a"), bearer(jti="b", exp=2, sub="ann"), True),
        (bearer(user={"id": 1}, iat=1), bearer(user={"id": 1}, iat=2), True),
        (basic("ann:old"), basic("ann:new"), True),
        (bearer(sub="ann"), bearer(sub="bob"), False),
        (bearer(sub="ann", org_id=1), bearer(sub="ann", org_id=2), False),
        (bearer(iss="a", x=1), bearer(iss="a", x=2), False),
        (f"{bearer(sub='ann')}\nX-Tenant: a", f"{bearer(sub='ann')}\nX-Tenant: b", False),
        (basic("ann:same"), basic("bob:same"), False),
        (basic("api:key-1"), basic("api:key-2"), False),
        ("Authorization: Bearer one", "Authorization: Bearer two", False),
    ],
)
def test_a_token_that_names_its_account_can_be_renewed(one, other, is_same):
    assert (profile_id(one) == profile_id(other)) == is_same


def test_a_file_of_headers_is_known_by_its_path(tmp_path):
    ann, bob = tmp_path / "ann", tmp_path / "bob"
    ann.write_text("X-Api-Key: one")
    before = profile_id(str(ann))
    for file in (ann, bob):
        file.write_text("X-Api-Key: two")
    assert profile_id(str(ann)) == before
    assert profile_id(str(bob)) != before


def test_the_user_can_name_the_account():
    ann = profile_id("X-Api-Key: one", account="ann")
    assert profile_id("X-Api-Key: two", account="ann") == ann
    assert profile_id("X-Api-Key: one", account="bob") != ann


def test_passkeys_in_a_saved_login_are_dropped():
    login = Login.read({"cookies": [COOKIE], "origins": [], "credentials": [PASSKEY]}, "login")
    assert login == Login.read({"cookies": [COOKIE]}, "login")


def test_passkeys_alone_are_no_login():
    with pytest.raises(InputError, match="only passkeys"):
        Login.read({"cookies": [], "credentials": [PASSKEY]}, "login")
