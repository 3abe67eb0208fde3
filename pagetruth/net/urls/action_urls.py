"""Detecting action URLs, which change something when fetched, such as /orders/1/delete.

An action word counts when it is used as a command: a path segment, parameter or caption that is
little more than that word. With a login more is at stake, so weaker evidence is enough.
"""

import functools
import re
from enum import IntEnum
from urllib.parse import parse_qsl, unquote, urlsplit

from pagetruth.net.urls.action_words import pattern_of, words_of
from pagetruth.net.urls.page_url import route_in

_MOST_WORDS = 4
_PROSE = re.compile(
    r"\b(how|why|what|when|who|can|you|your|vs|is|not|policy|policies|terms|guide|faqs?|help"
    r"|history|logs?|list|reasons?)\b"
)
_OBJECTS = re.compile(
    r"(\b(all|my|this|the|it|me|now|from|of|as|un|read|selected|forever|permanently|confirm|do|bulk"
    r"|(account|subscription|membership|plan|order|booking|item|product|user|member|post|comment"
    r"|message|file|record|row|task|job|project|session|key|token|server|service|cart|page)s?"
    r"|entry|data|done|complete|\d+)\b| )*"
)
_ID = re.compile(r"(?!(19|20)\d\d$)\d+|(?=.*\d)[0-9a-f-]{12,}|[A-Z]+-\d+")
_YEAR = re.compile(r"(19|20)\d\d")
_SUFFIX = re.compile(r"(![a-z]+)?\.(php\d?|as[hp]x?|jspa?|do|action|cgi|cfm|pl|json|html?)$|;.*")
_ARTICLE_URL = re.compile(
    r"(^|[/.])(docs?|documentation|manual|reference|guides?|tutorials?|learn|help|support|faqs?|kb"
    r"|blogs?|news|articles?|wiki|tags?|topics?|category|glossary|dictionary|developers?)[/.]"
    r"|\.html?$"
)
_COMMAND_PARAMETER = re.compile(
    r"(\w+ )?(action|act|do|op|operation|cmd|command|task|method|func|function|handler)\d?|a"
)
_TWO_PART_COMMAND = re.compile(
    r"(cart|basket|bag|wishlist|compare)/(add|clear|empty|change)|sessions?/end|cache/(clear|flush)",
    re.IGNORECASE,
)
_ROUTE_PARAMETER = re.compile(r"r|route|mode|page|event")
_TEXT_PARAMETER = re.compile(
    r"\b(q|s|k|query|search|keywords?|terms?|text|title|name|tags?|labels?|category|topic|filter"
    r"|sort|status|state|type|tab|view|from|ref|source|url|uri|next|redirect|return|utm)\b"
)
_RECORD_PARAMETER = re.compile(r"(.* )?([a-z]?id|ids|uuid|pk|token|hash|key|auth)")
_CSRF_TOKEN = re.compile(
    r"[cx]srf|(?<!an)nonce|(authenticity|atl)_token|sesskey|form_?key|verificationtoken|^_token$"
)
_CHANGING_SQL = re.compile(r"\s*(delete\s+from|drop|truncate|alter|update|insert\s+into)\s")


class Level(IntEnum):
    """How strongly a phrase suggests a command."""

    NONE = 0
    NOUN = 1
    """Such as "Archive": a command only after a record's id."""
    ON_RECORD = 2
    """Such as "Like": a command if the URL has a record's id."""
    PERHAPS = 3
    """Such as "Remove background": a command with a record's id, or with a login."""
    ALWAYS = 4
    """Such as "Delete" or "Cancel subscription": always a command."""


_GROUPS = {
    Level.ALWAYS: ("signOut", "always"),
    Level.ON_RECORD: ("onRecord", "onRecordInAddress"),
    Level.NOUN: ("nouns", "nounsInAddress"),
}


def is_action_url(url: str) -> bool:
    """Whether the URL is an action, by the stricter rules used with a login."""
    return action_in_address(url, is_signed_in=True) is not None


@functools.lru_cache(maxsize=8192)
def action_in_address(url: str, is_signed_in: bool) -> str | None:
    """Why the URL is an action, as a phrase for the skip reason, or None."""
    if route_in(url) and (found := action_in_address(url.partition("#")[0], is_signed_in)):
        return found
    _, path, parameters = _parts_of(url)
    if found := _action_in_query(parameters, is_signed_in):
        return found
    segments = [_SUFFIX.sub("", segment) for segment in path.split("/") if segment]
    has_id = any(_RECORD_PARAMETER.fullmatch(" ".join(words_of(name))) for name, _ in parameters)
    is_dated = any(map(_YEAR.fullmatch, segments))
    ids = [not is_dated and bool(_ID.fullmatch(segment)) for segment in segments]
    for place, segment in enumerate(segments):
        level = level_of(segment)
        if is_signed_in and says_sign_out(segment):
            return _says(segment)
        if place and _TWO_PART_COMMAND.fullmatch(pair := f"{segments[place - 1]}/{segment}"):
            return _says(pair)
        if not level:
            continue
        follows_id, is_last = place > 0 and ids[place - 1], place == len(segments) - 1
        is_slug = "-" in segment and level < Level.ALWAYS
        is_aimed = has_id or follows_id or any(ids[place + 1 : place + 2])
        if is_article_url(url) and not has_id and (is_slug or not is_aimed):
            acts = is_signed_in and level is Level.ALWAYS and "-" not in segment
        elif level is Level.NOUN:
            acts = (follows_id and is_last) or (has_id and is_last and is_signed_in)
        elif level is Level.ON_RECORD:
            acts = is_aimed or (is_signed_in and is_last and place > 0)
        else:
            acts = level is Level.ALWAYS or is_signed_in or has_id or (is_aimed and not is_slug)
        if acts:
            return _says(segment)
    return None


def is_article_url(url: str) -> bool:
    """Whether it looks like documentation or an article, whose URL may name an action."""
    host, path, _ = _parts_of(url)
    return bool(_ARTICLE_URL.search(f"{host.partition('.')[0]}.{path.lower()}"))


def has_record_id(url: str) -> bool:
    _, path, parameters = _parts_of(url)
    return any(map(_ID.fullmatch, [*path.split("/"), *(value for _, value in parameters)]))


@functools.lru_cache(maxsize=16384)
def level_of(phrase: str) -> Level:
    words = words_of(phrase)
    text = " ".join(words)
    for level, groups in _GROUPS.items() if len(words) <= 2 * _MOST_WORDS else ():
        if not (found := pattern_of(*groups).search(text)):
            continue
        before, after = text[: found.start()], text[found.end() :]
        if _OBJECTS.fullmatch(f"{before} {after}") and (level is Level.ALWAYS or not before):
            return level
        is_short = len(words) <= _MOST_WORDS and len(before + after) <= _max_extra_length(found[0])
        is_command = is_short and not (before and after) and not _PROSE.search(before + after)
        if is_command and level is Level.ALWAYS:
            return Level.PERHAPS
    return Level.NONE


@functools.lru_cache(maxsize=16384)
def says_sign_out(phrase: str) -> bool:
    """Whether a short phrase mentions signing out. One such link would end the login."""
    text = " ".join(words_of(phrase))
    return len(text) <= 60 and bool(pattern_of("signOut").search(text)) and text[:4] != "how "


def _action_in_query(parameters: list[tuple[str, str]], is_signed_in: bool) -> str | None:
    is_sign_in = any(name == "client_id" for name, _ in parameters)  # OpenID has a nonce too
    least = Level.PERHAPS if is_signed_in else Level.ALWAYS
    for name, value in parameters:
        said, plain = " ".join(words_of(name)), value.lower()
        if _CSRF_TOKEN.search(name.lower()) and not is_sign_in:
            return f"its address holds the token {name[:40]}"
        if said.endswith("method") and plain in {"post", "put", "patch", "delete"}:
            return _says(f"{name}={value}")
        if "sql" in said and _CHANGING_SQL.match(plain):
            return _says(value)
        level, has_id = level_of(name.rpartition("/")[2]), bool(_ID.fullmatch(value))
        if _TEXT_PARAMETER.search(said) and not (level >= Level.PERHAPS and has_id):
            continue
        if level >= least or (level >= Level.ON_RECORD and has_id):
            return _says(name)
        level = max(map(level_of, [value, *re.split(r"[/.:]", value)[-2:]]))
        if _COMMAND_PARAMETER.fullmatch(said):
            acts = level > Level.NONE or level_of("".join(words_of(value)[:1])) > Level.NOUN
        else:
            is_route = bool(_ROUTE_PARAMETER.fullmatch(said))
            acts = level >= least if is_route else level_of(value) is Level.ALWAYS
        if acts:
            return _says(f"{name}={value}")
    return None


def _parts_of(url: str) -> tuple[str, str, list[tuple[str, str]]]:
    parts = urlsplit(url)
    path, query = parts.path, parts.query
    if query.startswith("/"):  # index.php?/items/delete/3
        route, _, query = query.partition("&")
        path += route
    if route := route_in(url):
        route, _, more = route.lstrip("!/").partition("?")
        path, query = f"{path.rstrip('/')}/{route}", f"{query}&{more}"
    return parts.netloc, unquote(path), parse_qsl(query, keep_blank_values=True)


def _max_extra_length(word: str) -> int:
    """How many other characters a command may have. CJK scripts need fewer."""
    return 6 if word >= "\u2e80" else 30


def _says(words: str) -> str:
    return f'its address says "{words[:60]}"'
