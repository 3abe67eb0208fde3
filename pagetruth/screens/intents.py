"""What a control without words does, from its accessible name or its tooltip."""

import re

from pagetruth.records.record import Element
from pagetruth.screens.text import plain, quotable

_TOOLTIPS = ["title", "data-tooltip", "data-tooltip-content", "data-tippy-content", "data-title"]
_TOOLTIPS += ["data-original-title", "data-bs-original-title"]
_VERBS = """accept add align apply approve archive assign attach browse call cancel change choose
clear clone close collapse compare configure connect contact copy create cut decrease delete disable
dismiss download downvote drag duplicate edit enable enlarge enter exit expand export filter find
flip follow format go hide import increase indent insert invite jump leave lock log manage mark
maximize mention minimize move mute open outdent paste pause pin play preview print publish quote
redo reference refresh reject reload remove rename reorder reply reset restore retry revert rotate
run save scroll search select send set share show sign skip sort start stop submit subscribe switch
toggle translate turn undo unlock unmute unpin unstar unsubscribe unwatch update upload upvote use
view visit watch zoom"""
# What is said for the sake of screen readers and keyboards.
_BOILERPLATE = re.compile(
    r"""(?ix) [\s,.(\[–-]*\b(link\ )?(opens?|will\ open)\b[\w ]*
      \b(new|external)\ (tab|window|site).*
    | \s*[(\[](.|[^)\]]*([+⌘\d]|ctrl|alt|external|new\ )[^)\]]*)[)\]]$
    | \s+(ctrl|cmd|alt|⌘)\s*[+-].* | ^(click|tap|press)\ (here\ )?to\s+
    | \s+(icon|button)$ | [\s.…:*]+$"""
)
_EMPTY = re.compile(
    r"(?i)(toggle|open|show|select|go|view|click( here)?|button|icon|svg|img|logo|untitled|group"
    r"|vector|frame|shape|path|layer|null|undefined|none|default|label|title|item|here)( ?\d+)?"
)
# File names, addresses and identifiers; numbers and dates; statements.
_NO_NAME = re.compile(
    r"[_{}<>@=|\\]|://|\.(png|svg|jpe?g|gif|webp|com|org)\b|^[a-z]+([A-Z.-][a-z]+)+$|\d{4}|^[\W\d]"
    r"|[.!?] \w|(?i:\b(is|are|was|has|have|must|cannot|can't|will|ago)\b|^(shows|you|this|no)\b)"
)
_EMOJI = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]")
_MOST_WORDS = 8


def intent_of(control: Element, face: list[Element]) -> str:
    """Nothing, unless the name says what the control does or where it leads."""
    for given in [control.name or "", *(control.attributes.get(n, "") for n in _TOOLTIPS)]:
        name = " ".join(re.sub('["“”]', "'", given).split())
        name = quotable(_BOILERPLATE.sub("", name[:200]))
        is_name = len(plain(name)) > 2 and len(name.split()) <= _MOST_WORDS
        if not is_name or _EMPTY.fullmatch(name) or _NO_NAME.search(name):
            continue
        if is_command(name) or not (_is_of_photograph(name, control, face) or _is_reaction(face)):
            return name
    return ""


def is_command(name: str) -> bool:
    return name.split()[0].lower() in _VERBS.split()


def _is_reaction(face: list[Element]) -> bool:
    """An emoji with a count is named after those who chose it."""
    text = "".join(part.text for part in face)
    return bool(re.search(r"\d", text) and _EMOJI.search(text))


def _is_of_photograph(name: str, control: Element, face: list[Element]) -> bool:
    """Such a name says whom or what it shows, which the pixels seldom tell."""
    is_menu = "aria-haspopup" in control.attributes and name in control.attributes.get(
        "aria-label", ""
    )
    return not is_menu and any(
        part.tag == "img" and "svg" not in part.attributes.get("src", "")[:200] for part in face
    )
