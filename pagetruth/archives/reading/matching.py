"""Fuzzy matching of a page's requests to archived ones."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

Parameters = list[tuple[str, str]]

_ORIGIN = re.compile(r"(https?)://(?:[^/?#@]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?", re.IGNORECASE)
_ALWAYS_BUSTS = re.compile(
    r"_+|_(t|ts|r|dc|cb|rsc|ga|gl)|cb|cache_?bust\w*|bust\w*|no_?cache|rand|random|rnd|nonce|ord"
    r"|timestamp|(json_?p?_?)?callback|jsonp|utm_\w+|[gf]b?clid",
    re.IGNORECASE,
)
# A Unix timestamp, a random fraction, or a redacted secret.
_BUSTING_VALUE = re.compile(r"1\d{9}(\d{3}){0,2}(\.\d+)?|0?\.\d{8,}|0\.[0-9a-z]{9,}|\[redacted]")
_ID_NAME = re.compile(r"(?i:(^|[_-])(ids?|sku|page|q|query|slug|url|src|path))$|[a-z]Id$")
_VISITOR = re.compile(r"(?i)session|visit|client|device|request|trace|anon")
_TOKEN = re.compile(r"(?=.*\d)[\w.=+/-]{8,}", re.ASCII)
_SIZE_PARAMETER = re.compile(
    r"w|h|q|s|width|height|dpr|quality|size|resize|fit|wid|hei|sw|sh|imwidth|scale-down-to"
)
_SIZE_IN_PATH = re.compile(
    r"[-_/](\d{2,4}x\d{0,4}|x\d{2,4})(?=[-_./@]|$)|[-_@]\d(\.\d)?x(?=\.)|-p-\d{3,4}(?=\.)"
    r"|[-_]\d{3,4}w(?=\.)|(?<=/)\d{2,4}px-|\b(w|h|dpr|width|height)[_=:][\d.]+,?"
)
_WORD = re.compile(rb"[\w.-]+")
_MANY_PARAMETERS, _LEAST_SHARED = 20, 0.6


class Address(NamedTuple):
    """A normalised URL, the same whichever tool recorded it."""

    scheme: str
    place: str
    """Host and path."""
    parameters: Parameters

    @classmethod
    def of(cls, url: str) -> "Address | None":
        if not (found := _ORIGIN.match(url)):
            return None
        scheme = found[1].lower()
        host = found[2].lower().removesuffix(":443" if scheme == "https" else ":80")
        parameters = parse_qsl(found[4] or "", keep_blank_values=True, errors="backslashreplace")
        return cls(scheme, host + unquote(found[3] or "/", errors="backslashreplace"), parameters)

    @property
    def exact_key(self) -> int:
        return key_of(self.place, sorted(self.parameters))

    @property
    def loose_key(self) -> int:
        """A key that ignores cache busters and image sizes."""
        kept = [pair for pair in self.stable if not _SIZE_PARAMETER.fullmatch(pair[0])]
        return key_of(_SIZE_IN_PATH.sub("", self.place), kept)

    @property
    def place_key(self) -> int:
        return key_of(self.place)

    @property
    def stable(self) -> Parameters:
        """The parameters that are not cache busters."""
        return sorted(pair for pair in self.parameters if not _busts_cache(*pair))

    def differs_in_busters_only(self, other: "Address") -> bool:
        return (self.place, self.stable) == (other.place, other.stable)

    def differs_in_tokens_only(self, other: "Address") -> bool:
        """Whether only tokens such as a session id differ, and not the resource's id."""
        ours, theirs = self.stable, other.stable
        return (self.place, len(ours)) == (other.place, len(theirs)) and all(
            a == b or (a[0] == b[0] and _is_token(*a) and _is_token(*b))
            for a, b in zip(ours, theirs, strict=True)
        )

    def differs_in_measurements_only(self, other: "Address") -> bool:
        """Whether most of many parameters match, as in ad requests with timings and offsets."""
        return (
            self.place == other.place
            and len(self.parameters) >= _MANY_PARAMETERS
            and self.share_in_common(other) >= _LEAST_SHARED
            and not any(_is_id_name(name) for name, _ in set(self.stable) ^ set(other.stable))
        )

    def share_in_common(self, other: "Address") -> float:
        ours, theirs = set(self.stable), set(other.stable)
        return len(ours & theirs) / max(len(ours), len(theirs), 1)


def key_of(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=7).digest())


def similarity(posted: bytes, other: bytes) -> float:
    """The Jaccard similarity of two request bodies, from 0 to 1."""
    ours, theirs = set(_WORD.findall(posted)), set(_WORD.findall(other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1


def with_callback_renamed(body: bytes, archived: Address, asked: Address) -> bytes:
    """Rewrite a JSONP body to call the function that the new URL names."""
    names = dict(asked.parameters)
    for name, old in archived.parameters:
        if old and names.get(name, old) != old and re.search(r"(?i)callback|jsonp|^cb$", name):
            body = body[:500].replace(old.encode(), names[name].encode()) + body[500:]
    return body


def _busts_cache(name: str, value: str) -> bool:
    if _ALWAYS_BUSTS.fullmatch(name):
        return True
    return bool(_BUSTING_VALUE.fullmatch(value or name)) and not _is_id_name(name)


def _is_token(name: str, value: str) -> bool:
    is_date = re.match(r"\d{4}-\d\d-\d\d$", value)
    return bool(_TOKEN.fullmatch(value or name)) and not (is_date or _is_id_name(name))


def _is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name)) and not _VISITOR.search(name)
