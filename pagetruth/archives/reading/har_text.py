"""Recovering response bodies from a HAR, in which browsers silently save text decoded."""

import base64
import binascii
import codecs
import contextlib
import re

_MEDIA = re.compile(r"(audio|font|video)/|image/(?!svg)")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_LONGEST_WORD = 100
_CHARSET = re.compile(r"""(?i);\s*charset\s*=\s*["']?([\w.:-]*)["']?""")
_OWN_CHARSET = re.compile(rb"""(?i)(?:^@charset\s|<meta\b[^<>]*?charset\s*=)\s*["']?([\w.:-]+)""")
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_INHERITS = re.compile(r"html|css|script")
# Unlike Python's, a browser's windows-1252 has a character for every byte.
_WINDOWS_1252 = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(128, 160)}


def from_base64(text: str, kind: str, size: float | None) -> bytes:
    """Decode base64, unless it is plain text that Firefox mislabelled. Raises ValueError."""
    code = re.sub(r"[\r\n]", "", text)
    is_word = len(code) < _LONGEST_WORD and len(code) % 4
    if not _MEDIA.match(kind) and (is_word or size == len(text) or not _BASE64.fullmatch(code)):
        return text.encode(errors="replace")
    try:
        return base64.b64decode(code)
    except (binascii.Error, ValueError):
        raise ValueError("its content is damaged") from None


def declared_charset(body: bytes, kind: str) -> str:
    if in_header := _CHARSET.search(kind):
        return in_header[1]
    in_body = _OWN_CHARSET.search(body[:4096])
    return in_body[1].decode() if in_body else ""


def with_true_charset(body: bytes, kind: str, of_page: str) -> str:
    """A content type that makes the body decode as it did on a page in charset `of_page`."""
    charset = declared_charset(body, kind)
    if not kind or _MEDIA.match(kind) or body.startswith(_MARKS):
        return kind
    if charset.lower().startswith("utf-16"):
        is_decoded = b"\0" not in body and _is_utf8(body)
    else:
        is_decoded = not body.isascii() and _is_utf8(body)
    if is_decoded:
        return f"{_CHARSET.sub('', kind)}; charset=utf-8"
    # The page is now served as UTF-8, so its resources no longer inherit its charset.
    if of_page and not (charset or body.isascii()) and _INHERITS.search(kind):
        return f"{kind}; charset={of_page}"
    return kind


def as_fetched(body: bytes, kind: str) -> bytes:
    """Undo Chromium's decoding of charset-less text as windows-1252. Scripts read UTF-8."""
    if kind.startswith("text/") and not (_CHARSET.search(kind) or body.isascii()):
        with contextlib.suppress(UnicodeError):
            if _is_utf8(sent := body.decode().translate(_WINDOWS_1252).encode("latin-1")):
                return sent
    return body


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True
