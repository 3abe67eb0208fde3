"""Recognising the headers, cookies and stored items that make up a login."""

import json
import re
from urllib.parse import parse_qsl

from pagetruth.net.credentials import Cookie

JWT = re.compile(r"eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]*", re.ASCII)
_SESSION = r"auth|jwt|log(ged)?.?in|refresh|remember|sess|sid\b|ticket|token"
_SESSION_NAME = re.compile(_SESSION, re.IGNORECASE)
_TOKEN_NAME = re.compile(rf"{_SESSION}|api.?key|secret", re.IGNORECASE)
_LOGIN_HEADER = re.compile(rf"{_SESSION}|assertion|cookie|credential|key|pass|secret|signature")
_ANONYMOUS_NAME = re.compile(
    r"[cx]srf|antiforgery|verificationtoken|consent|^(awsalb|optanon|_hj|_uet|_cfuvid)"
    r"|^(_(ga[ct]?|gid|gcl|fb[cp]|cl[cs]k|pk|dd|_cf)|ajs|amp(litude)?|mp|ph)(_|$)"
    r"|^cf_(chl|clearance)",
    re.IGNORECASE,
)
"""Names that anonymous visitors get too: CSRF, consent, load balancers and analytics."""
_JSON_MEMBER = re.compile(r'"([\w.-]{1,60})\\*"\s*:\s*\\*"([^"\\]+)')
"""A JSON key and its string value, even when nested in a JSON string."""
_PASSWORD = re.compile(
    r"(?<!by)(?<!com)pass(?!enger|ive|ed|ing|port|thr)|pwd|\bpw\b", re.IGNORECASE
)
_FIELD = re.compile(r"[\w.:$\[\]-]{1,80}")
_WORD = re.compile(r"[A-Za-z_-]{0,15}")
_COUNT_OR_TIME = re.compile(r"[\d.:TZ+-]*")


def is_login_header(name: str, value: str = "") -> bool:
    """Whether a header looks like a credential. `name` must be lower case."""
    return bool(_LOGIN_HEADER.search(name) or JWT.search(value))


def is_session_cookie(cookie: Cookie) -> bool:
    """Whether its name, its HttpOnly flag or a JWT value marks it as a session cookie."""
    is_marked = cookie.http_only or _SESSION_NAME.search(cookie.name) or JWT.search(cookie.value)
    return bool(is_marked and cookie.value and not _ANONYMOUS_NAME.search(cookie.name))


def is_preference(cookie: Cookie) -> bool:
    """Whether it holds a simple preference, such as `lang=de`."""
    return bool(_WORD.fullmatch(cookie.value)) and not is_session_cookie(cookie)


def may_hold_session(cookie: Cookie) -> bool:
    """True unless it looks like a preference, a counter, a timestamp or a tracker."""
    is_plain = _COUNT_OR_TIME.fullmatch(cookie.value) or is_preference(cookie)
    return is_session_cookie(cookie) or not (is_plain or _ANONYMOUS_NAME.search(cookie.name))


def passwords_in(posted: str) -> set[str]:
    """The passwords in a form's or a JSON request's body."""
    try:
        fields: list[tuple[str, object]] = []
        json.loads(posted, object_pairs_hook=fields.extend)
    except (ValueError, RecursionError):
        fields = [pair for pair in parse_qsl(posted) if _FIELD.fullmatch(pair[0])]
    return {
        text for name, text in fields if text and isinstance(text, str) and _PASSWORD.search(name)
    }


def tokens_in(name: str, value: str) -> set[str]:
    """The login tokens in an item of local or session storage."""
    if _ANONYMOUS_NAME.search(name):
        return set()
    is_json = value.lstrip().startswith(("{", "["))
    members = _JSON_MEMBER.findall(value) if is_json else [(name, value)]
    named = {text for key, text in members if text and _TOKEN_NAME.search(key)}
    return named | {found[0] for found in JWT.finditer(value)}
