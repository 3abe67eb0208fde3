"""What a request to the API sends. Nothing in it is ignored: it is used, or refused by name."""

import csv
import io
import re
from collections.abc import Collection
from typing import TypeVar

import msgspec
from flask import abort, request

Body = TypeVar("Body")
_MAX_JSON_BYTES = 5_000_000
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?=\[\s*["{\[\]]|\{\s*["}])')
"""The start of an array or an object. A list may also start with an IPv6 address in brackets."""
_Value = str | int | float | list[str] | None


def json_body(kind: type[Body]) -> Body:
    if not request.is_json:
        abort(415, "Send JSON.")
    request.max_content_length = _MAX_JSON_BYTES
    return _decoded(request.get_data(), kind)


def query_parameters(known: Collection[str]) -> dict[str, str]:
    return _checked(list(request.args.items(multi=True)), known)


def parameters(known: Collection[str]) -> dict[str, str]:
    """From the query, and from a JSON object or a form in the body."""
    request.max_content_length = _MAX_JSON_BYTES
    given, body = list(request.args.items(multi=True)), request.get_data()
    if start := _JSON.match(body):  # curl -d calls any body a form
        for name, value in _decoded(body[start.end() :], dict[str, _Value]).items():
            if value is not None:
                given.append((name, ",".join(value) if isinstance(value, list) else str(value)))
    elif request.files or (body.strip() and not request.form):
        abort(400, "The body must be a JSON object or a form, without files.")
    else:
        given += request.form.items(multi=True)
    return _checked(given, known)


def seed_list() -> bytes:
    """The body or a form's file. A JSON array of URLs is turned into CSV."""
    query_parameters(())
    if request.mimetype == "multipart/form-data":
        files = [file for _, file in request.files.items(multi=True)]
        if len(files) != 1 or request.form:
            abort(400, "The form must have one file, and no other field.")
        content: bytes = files[0].read()
    else:
        content = request.get_data()
    if not (start := _JSON.match(content)):
        return content
    text = io.StringIO()
    advice = "A list in JSON must be an array of URLs. "
    csv.writer(text).writerows(zip(["url", *_decoded(content[start.end() :], list[str], advice)]))
    return text.getvalue().encode()


def _checked(given: list[tuple[str, str]], known: Collection[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, value in given:
        if name not in known:
            advice = " Percent-encode any & in the URL." if "url" in known else ""
            abort(400, f"There is no parameter {name[:40]!r}.{advice}")
        if values.setdefault(name, value) != value:
            abort(400, f"The parameter {name} is given twice, with different values.")
    return values


def _decoded(content: bytes, kind: type[Body], advice: str = "") -> Body:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, f"{advice}{error}")
