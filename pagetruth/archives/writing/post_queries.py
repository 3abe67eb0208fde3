"""Encoding a request body as a query string, which replay tools use to match POSTs.

See https://iipc.github.io/warc-specifications/guidelines/cdx-non-get-requests
"""

import base64
import contextlib
import email
import email.policy
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from urllib.parse import unquote, unquote_plus, urlencode

import ijson

from pagetruth.records.recording import MAX_POSTED_BYTES, Exchange

_FORM, _JSON = "application/x-www-form-urlencoded", "application/json"
_MAYBE_JSON = (_JSON, "text/plain")
_WITH_BODY = {"POST", "PUT"}
# Escapes that JavaScript's decodeURI keeps, and %25: ReplayWeb.page fails on a bare percent sign.
_KEPT_ESCAPE = re.compile(r"(?i)%(?=2[3456BCF]|3[ABDF]|40)")
_LONGEST_QUERY = 4096


def with_posted_type(exchange: Exchange) -> Exchange:
    """Add a guessed request Content-Type, which archives up to version 0.2 lack."""
    if exchange.request_headers or not exchange.posted:
        return exchange
    return replace(exchange, request_headers=[("content-type", _guessed_type(exchange.posted))])


def pywb_query(exchange: Exchange) -> str:
    posted, kind = _posted(exchange)
    if not posted:
        return ""
    query = "" if kind.startswith(_JSON) else _opaque(posted)
    with contextlib.suppress(ValueError):
        if kind.startswith(_FORM):
            query = unquote_plus(posted.decode())
        elif kind.startswith("multipart/"):
            query = urlencode(_parts(posted, kind))
        elif kind.startswith(_MAYBE_JSON):
            query = urlencode(list(_numbered(leaf for leaf in _leaves(posted) if leaf[0])))
    return query[:_LONGEST_QUERY]


def replayweb_query(exchange: Exchange) -> str:
    """Unlike pywb's query: not truncated, no empty JSON values, delimiters stay escaped."""
    posted, kind = _posted(exchange)
    query = ""
    with contextlib.suppress(ValueError):
        if kind.startswith(_FORM):
            query = posted.decode()
        elif kind.startswith("multipart/"):
            query = urlencode(_parts(posted, kind))
        elif kind.startswith(_MAYBE_JSON):
            query = urlencode(list(_numbered(leaf for leaf in _leaves(posted) if leaf[1])))
        elif exchange.method in _WITH_BODY:
            query = _opaque(posted)
    return unquote(_KEPT_ESCAPE.sub("%25", query))


def _posted(exchange: Exchange) -> tuple[bytes, str]:
    kind = dict(exchange.request_headers).get("content-type", "")
    return exchange.posted if exchange.method in _WITH_BODY else b"", kind


def _guessed_type(posted: bytes) -> str:
    if posted.lstrip().startswith((b"{", b"[")):
        return _JSON
    if boundary := re.match(rb"--([\w-]+)\r\n", posted):
        return f"multipart/form-data; boundary={boundary[1].decode()}"
    return _FORM if re.fullmatch(rb"[\w.%\[\]-]+=[!-~]*", posted) else "text/plain"


def _opaque(posted: bytes) -> str:
    return f"__wb_post_data={base64.b64encode(posted).decode()}"


def _parts(posted: bytes, kind: str) -> list[tuple[str, object]]:
    head = f"Content-Type: {kind}\r\n\r\n".encode()
    form = email.message_from_bytes(head + posted, policy=email.policy.HTTP)
    if not form.is_multipart():
        raise ValueError("it has no parts")
    return [
        (str(part.get_param("name", "", "content-disposition")), part.get_payload(decode=True))
        for part in form.iter_parts()
    ]


def _leaves(posted: bytes) -> Iterator[tuple[str, str]]:
    """Each JSON value with its innermost key. Accepts truncated JSON; else raises ValueError."""
    names = [""]
    try:
        for event, value in ijson.basic_parse(posted):
            if event == "start_map":
                names.append("")
            elif event == "end_map":
                names.pop()
            elif event == "map_key":
                names[-1] = value
            elif not event.endswith("_array"):
                yield names[-1], _as_json_text(value)
    except ijson.JSONError:
        if len(posted) < MAX_POSTED_BYTES or len(names) == 1:
            raise ValueError("it is not JSON") from None


def _as_json_text(value: object) -> str:
    if isinstance(value, Decimal):
        value = int(number) if (number := float(value)).is_integer() else number
    return value if isinstance(value, str) else json.dumps(value)


def _numbered(pairs: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    uses = Counter[str]()
    for name, value in pairs:
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name}.{uses[name]}_", value
