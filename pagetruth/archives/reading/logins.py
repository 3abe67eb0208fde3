"""Telling whether a page in another tool's archive was recorded while signed in."""

import contextlib
import re
from enum import IntEnum

from pagetruth.archives.reading.index import Entry
from pagetruth.net.credentials import Cookie
from pagetruth.net.login.signs import signs_of
from pagetruth.net.login.tokens import JWT, is_session_cookie, passwords_in
from pagetruth.net.urls import BadUrlError, parse_url
from pagetruth.records.record import Record
from pagetruth.records.recording import Headers

_AUTHORIZATION = re.compile(r"(x-)?(authorization|(auth|access|session)-token)")
_LOADING_SECONDS = 30


class Evidence(IntEnum):
    """What the requests to a site show of a login."""

    NONE = 0
    COOKIE = 1
    """A session cookie, which many sites give to anonymous visitors too."""
    CREDENTIAL = 2
    """An accepted token or password."""


def login_headers(sent: Headers) -> dict[str, str]:
    """Stand-ins for the headers that may carry a login. They hold no secret."""
    found = {}
    for name, value in sent:
        if name == "cookie":
            pairs = (pair.strip().partition("=") for pair in value.split(";"))
            if any(is_session_cookie(Cookie(own, text, "")) for own, _, text in pairs):
                found["cookie"] = "session=1"
        elif (value and _AUTHORIZATION.fullmatch(name)) or (name[:2] == "x-" and JWT.search(value)):
            found["authorization"] = "1"
    return found


def evidence_in(entry: Entry, sent: Headers) -> tuple[str, Evidence, float] | None:
    """The site, the evidence, and the time from which the site's pages count as having it."""
    if entry.status < 400:
        with contextlib.suppress(BadUrlError):
            if passwords_in(entry.posted.decode(errors="replace")):
                return parse_url(entry.url).site, Evidence.CREDENTIAL, entry.time
            if found := login_headers(sent):  # a page comes before the requests of its scripts
                kind = Evidence.CREDENTIAL if "authorization" in found else Evidence.COOKIE
                return parse_url(entry.url).site, kind, entry.time - _LOADING_SECONDS
    return None


def is_signed_in(record: Record, evidence: Evidence) -> bool:
    """Weigh the requests and the replayed page. Some tools strip cookies and tokens."""
    signs = signs_of(record)
    if evidence is Evidence.NONE:  # a public page may have a hidden sign-out control
        return signs.offers_sign_out and not signs.shows_sign_in
    return evidence is Evidence.CREDENTIAL or not signs.offers_sign_in
