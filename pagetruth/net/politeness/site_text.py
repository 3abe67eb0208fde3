"""Decoding robots.txt and tdmrep.json, which should be UTF-8 but often are not."""

import json
import string
from urllib.parse import quote

from w3lib.encoding import http_content_type_encoding


def decoded(content: bytes, content_type: str) -> str:
    return _unicode(content) or content.decode(_legacy_encoding(content_type), "replace")


def robots_text(content: bytes, content_type: str) -> str:
    """Decode robots.txt. A non-UTF-8 line is repeated, since links may use either encoding."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in content[:2]:
        return content.decode(json.detect_encoding(content), "replace")
    return "\n".join(
        _unicode(line) or f"{decoded(line, content_type)}\n{quote(line, string.printable)}"
        for line in filter(None, content.splitlines())
    )


def _unicode(content: bytes) -> str | None:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return None


def _legacy_encoding(content_type: str) -> str:
    declared = http_content_type_encoding(content_type)
    return declared if declared and not declared.startswith("utf") else "cp1252"
