"""Keeping cookies and credentials out of an archive."""

import re
from collections.abc import Callable

from pagetruth.browser.capture.redaction import MARK, Redactor
from pagetruth.net.failures import without_credentials
from pagetruth.records.recording import Recording

Secrets = list[tuple[str, str]]

_SECRET_HEADER = re.compile(r"(?!access-control-).*(auth|cookie|csrf|xsrf|session|token|api-?key)")
_TOKEN_IN_JSON = re.compile(
    r'("(?:(?:access|refresh|id|auth|session)_?)?(?:token|jwt)"\s*:\s*")[^"]{8,}', re.IGNORECASE
)
_NOT_TEXT = re.compile(r"(audio|font|video)/|image/(?!svg)")


def scrub(recording: Recording, cookies: Secrets, of_login: Secrets | None) -> None:
    """No request's headers have been kept. `of_login` is None unless the visit may be signed in."""
    in_requests = Redactor(of_login or cookies).text

    def clean_url(url: str) -> str:
        path, mark, query = without_credentials(url).partition("?")
        return (in_requests(path) if of_login else path) + mark + in_requests(query)

    recording.notes.failed = list(map(clean_url, recording.notes.failed))
    for exchange in recording.exchanges:
        exchange.url = clean_url(exchange.url)
        exchange.headers = [
            (name, clean_url(value) if name == "location" or of_login else value)
            for name, value in exchange.headers
            if not _SECRET_HEADER.match(name)
        ]
        if of_login is None:
            exchange.posted = _cleaned(exchange.posted, in_requests)
            continue
        exchange.posted = b""  # it may be a form with a password
        kind = dict(exchange.headers).get("content-type", "")
        if not _NOT_TEXT.match(kind):
            exchange.body = _cleaned(exchange.body, in_requests)
        if "json" in kind:
            exchange.body = _cleaned(exchange.body, lambda t: _TOKEN_IN_JSON.sub(rf"\1{MARK}", t))


def _cleaned(content: bytes, clean: Callable[[str], str]) -> bytes:
    return clean(content.decode("latin-1")).encode("latin-1")
