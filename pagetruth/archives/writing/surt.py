"""SURT, the form of a URL used as a CDX index key, such as com,example)/path?query.

Replay tools compute the key themselves to look a URL up, so ours must match theirs exactly.
"""

import contextlib
import re
import string
from urllib.parse import quote, unquote_to_bytes, urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}
_VERBATIM = string.punctuation.replace("#", "").replace("%", "")
_SESSIONS_IN_PATH = [
    re.compile(rf"(.*/)\({ids}\)/([^?]+\.aspx.*)")
    for ids in (r"(?:[a-z]\([0-9a-z]{24}\))+", r"[0-9a-z]{24}")
]
_SESSIONS_IN_QUERY = [
    re.compile(rf"(.*){parameter}(?:&(.*))?")
    for parameter in (
        r"jsessionid=[0-9a-z]{32}",
        r"phpsessid=[0-9a-z]{32}",
        r"sid=[0-9a-z]{32}",
        r"aspsessionid[a-z]{8}=[a-z]{24}",
        r"cfid=[^&]+&cftoken=[^&]+",
    )
]


def surt(url: str) -> str:
    """The key of an http or https URL, whose host a browser has already normalised."""
    parts = urlsplit(url.strip())
    labels = [label for label in (parts.hostname or "").split(".") if label]
    if len(labels) > 1 and re.fullmatch(r"www\d*", labels[0]):
        del labels[0]
    host = ",".join(reversed(labels))
    with contextlib.suppress(ValueError):
        if parts.port and parts.port != _DEFAULT_PORTS.get(parts.scheme):
            host += f":{parts.port}"
    query = _query(parts.query)
    return f"{host}){_path(parts.path)}{'?' if query else ''}{query}"


def _path(written: str) -> str:
    kept: list[str] = []
    for segment in _escaped_once(written).split("/")[1:]:
        if segment == ".." and kept:
            kept.pop()
        elif segment != ".":
            kept.append(segment)
    return _without(_SESSIONS_IN_PATH, "/" + "/".join(filter(None, kept)))


def _query(written: str) -> str:
    parameters = _without(_SESSIONS_IN_QUERY, _escaped_once(written)).split("&")
    return "&".join(sorted(parameters, key=lambda parameter: parameter.split("=", 1)))


def _escaped_once(text: str) -> str:
    plain = text.encode(errors="replace")
    while (plainer := unquote_to_bytes(plain)) != plain:
        plain = plainer
    return quote(plain, _VERBATIM).lower()


def _without(sessions: list[re.Pattern[str]], text: str) -> str:
    for session in sessions:
        if found := session.fullmatch(text):
            text = found[1] + (found[2] or "")
    return text
