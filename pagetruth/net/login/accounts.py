"""Identifying the account behind a header, so that a renewed token keeps its profile."""

import base64
import binascii
import contextlib
import json
import re

from pagetruth.net.login.tokens import JWT, is_login_header

_USER_CLAIM = re.compile(
    r"sub|[uo]?id|upn|login|e?mail(address)?|(preferred|unique|user)?(user)?name|nameidentifier"
    r"|(user|account|customer|member|client)(id|uuid)?"
)
_ORG_CLAIM = re.compile(r"iss|tid|roles?|(tenant|org|organi[sz]ation|workspace|team|company)(id)?")
_NOT_USERS = {b"", b"api", b"apikey", b"key", b"oauth2", b"token", b"x-access-token"}
_MAX_NESTING = 2


def account_in(name: str, value: str, file: str, account: str) -> object:
    """A stable identity for the header's account, or failing that the header's value.

    `file` is the file it was read from, and `account` the name that the user gave, if any.
    """
    if not is_login_header(name, value):
        return value
    if account:
        return {"account": account}
    if claims := [own for token in JWT.finditer(value) if (own := _claims(token[1]))]:
        return claims
    if value.lower().startswith("basic "):
        with contextlib.suppress(binascii.Error):
            user, _, password = base64.b64decode(value[6:].strip()).partition(b":")
            if password and user.lower() not in _NOT_USERS:  # otherwise one of them is a key
                return {"user": user}
    return {"file": file} if file else value


def _claims(payload: str) -> dict[str, object] | None:
    """The JWT claims that survive a renewal. None if they identify no user."""
    try:
        found = _stable_claims(json.loads(base64.urlsafe_b64decode(payload + "==")), _MAX_NESTING)
    except (ValueError, RecursionError):
        return None
    # Next to `sub`, a bare `id` identifies the token and not the user.
    found = {path: text for path, text in found.items() if path != "id" or "sub" not in found}
    return found if any(_USER_CLAIM.fullmatch(_bare_name(path)) for path in found) else None


def _stable_claims(claims: dict[str, object], nesting: int) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, value in claims.items():
        if isinstance(value, dict):
            inner = _stable_claims(value, nesting - 1) if nesting and "sess" not in name else {}
            found |= {f"{name}/{path}": text for path, text in inner.items()}
        elif _USER_CLAIM.fullmatch(_bare_name(name)) or _ORG_CLAIM.fullmatch(_bare_name(name)):
            found[name] = sorted(map(ascii, value)) if isinstance(value, list) else ascii(value)
    return found


def _bare_name(claim: str) -> str:
    """A claim's name without a namespace, as in `https://a.test/org_id` or `cognito:username`."""
    return re.sub(r".*[/:]|[_-]", "", claim).lower()
