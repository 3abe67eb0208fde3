"""Which archived request may stand for one that the page makes now."""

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
# A time in seconds or finer, a random fraction, or a secret that was left out.
_BUSTING_VALUE = re.compile(r"1\d{9}(\d{3}){0,2}(\.\d+)?|0?\.\d{8,}|0\.[0-9a-z]{9,}|\[redacted]")
_NAMES_A_THING = re.compile(r"(?i:(^|[_-])(ids?|sku|page|q|query|slug|url|src|path))$|[a-z]Id$")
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
    """A URL without the differences that come from how a tool wrote it down."""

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
        """Equal for all that differ only in cache busters and in a picture's size."""
        kept = [pair for pair in self.lasting if not _SIZE_PARAMETER.fullmatch(pair[0])]
        return key_of(_SIZE_IN_PATH.sub("", self.place), kept)

    @property
    def place_key(self) -> int:
        return key_of(self.place)

    @property
    def lasting(self) -> Parameters:
        """The parameters that do more than defeat a cache."""
        return sorted(pair for pair in self.parameters if not _busts_cache(*pair))

    def differs_in_busters_only(self, other: "Address") -> bool:
        return (self.place, self.lasting) == (other.place, other.lasting)

    def differs_in_tokens_only(self, other: "Address") -> bool:
        """Such as a session's id. The id of what is asked for must be the same."""
        ours, theirs = self.lasting, other.lasting
        return (self.place, len(ours)) == (other.place, len(theirs)) and all(
            a == b or (a[0] == b[0] and _is_token(*a) and _is_token(*b))
            for a, b in zip(ours, theirs, strict=True)
        )

    def differs_in_measurements_only(self, other: "Address") -> bool:
        """A call for an advertisement has dozens of parameters, among them timings and offsets."""
        return (
            self.place == other.place
            and len(self.parameters) >= _MANY_PARAMETERS
            and self.share_in_common(other) >= _LEAST_SHARED
            and not any(_names_a_thing(name) for name, _ in set(self.lasting) ^ set(other.lasting))
        )

    def share_in_common(self, other: "Address") -> float:
        ours, theirs = set(self.lasting), set(other.lasting)
        return len(ours & theirs) / max(len(ours), len(theirs), 1)


def key_of(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=7).digest())


def likeness(posted: bytes, other: bytes) -> float:
    """From 0 to 1, for the bodies of two requests."""
    ours, theirs = set(_WORD.findall(posted)), set(_WORD.findall(other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1


def with_callback_renamed(body: bytes, archived: Address, asked: Address) -> bytes:
    """JSONP calls the function that its URL named."""
    names = dict(asked.parameters)
    for name, old in archived.parameters:
        if old and names.get(name, old) != old and re.search(r"(?i)callback|jsonp|^cb$", name):
            body = body[:500].replace(old.encode(), names[name].encode()) + body[500:]
    return body


def _busts_cache(name: str, value: str) -> bool:
    if _ALWAYS_BUSTS.fullmatch(name):
        return True
    return bool(_BUSTING_VALUE.fullmatch(value or name)) and not _names_a_thing(name)


def _is_token(name: str, value: str) -> bool:
    is_date = re.match(r"\d{4}-\d\d-\d\d$", value)
    return bool(_TOKEN.fullmatch(value or name)) and not (is_date or _names_a_thing(name))


def _names_a_thing(name: str) -> bool:
    return bool(_NAMES_A_THING.search(name)) and not _VISITOR.search(name)
