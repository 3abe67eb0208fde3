"""Which words mean the same, and which hints in markup stand for a picture."""

import re
from functools import lru_cache

_FILLERS = {
    "a",
    "an",
    "the",
    "this",
    "to",
    "of",
    "for",
    "and",
    "or",
    "on",
    "in",
    "as",
    "your",
    "my",
}
_SYNONYMS = {
    word: group.split()[0]
    for group in [
        "add new create insert",
        "delete remove trash discard",
        "edit change modify rename",
        "close dismiss hide collapse",
        "open show view expand toggle",
        "search find",
        "setting preference configure option",
        "refresh reload",
        "previous prev back",
        "next forward",
        "menu navigation",
        "more action",
        "account profile",
    ]
    for word in group.split()
}
_ALSO_CALLED = {
    "search": "magnif|zoom|loupe",
    "menu": "bars|burger|navigation|navicon|toggler|justify|reorder",
    "close": r"times|xmark|dismiss|remove|cancel|cross|clear|\bx\b|×",
    "home": "house",
    "settings": "cog|gear|setting",
    "bell": "notif|alert",
    "envelope": "mail|inbox|message",
    "shopping cart": "cart|basket|bag",
    "trash": r"delete|\bbin\b",
    "pencil": r"edit|\bpen\b",
    "heart": "favou?rite|like",
    "refresh": "sync|reload|redo|repeat",
    "plus": r"\badd\b|zoom in",
    "minus": "collapse|zoom out",
    "user": "person|account|profile",
    "three dots": "ellipsis|dots|more|kebab",
    "smiley": "smile|emoji|reaction",
    "chain link": r"chain|(icon|fa|bi) link|permalink",
    "funnel": "filter",
    "question mark": "question|help",
    "avatar": "gravatar|profile (photo|picture|image)",
    "logo": "brand",
    "previous": "prev",
    "Twitter or X": "twitter",
}
_MOST_FURTHER_WORDS = 3


@lru_cache(maxsize=4096)
def terms(text: str) -> tuple[str, ...]:
    """Its words in order, without fillers, plurals or synonyms."""
    text = re.sub(r"side (panel|bar)|drawer", "sidebar", text.casefold())
    words = (w for w in re.findall(r"[^\W_]+", text) if w not in _FILLERS)
    stems = (w.removesuffix("s") if len(w) > 3 else w for w in words)
    return tuple(_SYNONYMS.get(stem, stem) for stem in stems)


def could_mean(asked: str, said: str, is_command: bool) -> bool:
    """Whether a control that says `said` would do for someone who wants `asked`.

    "Edit file" would do for "Edit", and "Edit" for "Edit file". A headline that holds the word
    would not.
    """
    wanted, offered = terms(asked), set(terms(said))
    if not (wanted and offered):
        return False
    if offered >= set(wanted):
        return len(offered) <= len(set(wanted)) + _MOST_FURTHER_WORDS
    return is_command and wanted[0] in offered and offered < set(wanted)


def picture_pattern(name: str) -> str:
    return "|".join(filter(None, [name.lower(), _ALSO_CALLED.get(name)]))
