"""Naming icons, using only names that a person could tell from the picture."""

import re

from pagetruth.records.record import Element
from pagetruth.screens.visual import RenderedPage
from pagetruth.screens.visual.glyphs import has_bars
from pagetruth.screens.visual.page import box_of

_BRANDS = "Facebook Instagram LinkedIn YouTube Pinterest TikTok GitHub WhatsApp Telegram Vimeo"
_BRANDS += " Dribbble Snapchat Discord Reddit Flickr Tumblr Skype Behance Spotify RSS"
# What icon sets call the picture, and what pages call the control. An arrow may have been turned.
_ICONS = {
    "search": ("search|magnif\\w+( glass)?", "(open |toggle |site )?search( button| site)?"),
    "menu": (
        "(three )?bars|hamburger|menu",
        "(open |toggle |show )?(main |mobile )?(menu|navigation)",
    ),
    "close": ("times|close|xmark|x", "(close|dismiss)( dialog| modal| popup| banner| window)?"),
    "home": ("home|house", ""),
    "settings": ("cogs?|gears?|settings", "settings"),
    "bell": ("bell|notifications", ""),
    "envelope": ("envelope|e?mail", ""),
    "shopping cart": ("(shopping )?cart", ""),
    "trash": ("trash|delete", ""),
    "pencil": ("pencil|pen|edit", ""),
    "heart": ("heart|favorite", ""),
    "star": ("star", ""),
    "print": ("print(er)?", "print( \\w+)?"),
    "download": ("download", "download"),
    "upload": ("upload", ""),
    "share": ("share", "share"),
    "copy": ("copy", "copy( to clipboard| code)?"),
    "refresh": ("refresh|sync|reload", "refresh|reload"),
    "calendar": ("calendar", ""),
    "phone": ("phone|telephone", ""),
    "globe": ("globe", ""),
    "moon": ("moon", ""),
    "eye": ("eye", ""),
    "lock": ("lock", ""),
    "smiley": ("smiley?", ""),
    "chain link": ("link|chain", ""),
    "funnel": ("funnel", ""),
    "question mark": ("question|help", ""),
    "wrench": ("wrench", ""),
    "bookmark": ("bookmark", ""),
    "info": ("info", ""),
    "plus": ("plus|add", ""),
    "minus": ("minus", ""),
    "bold": ("bold", ""),
    "italic": ("italic", ""),
    "user": ("user|person", ""),
    "three dots": ("ellipsis|dots|more|kebab", ""),
    "play": ("play", "play( video)?"),
    "pause": ("pause", "pause( \\w+)?"),
    "next": ("", "(go to )?next( slide| page)?"),
    "previous": ("", "(go to )?prev(ious)?( slide| page)?"),
    "zoom in": ("", "zoom in"),
    "zoom out": ("", "zoom out"),
    "Twitter or X": ("twitter", "(.* )?twitter( .*)?"),
} | {brand: (brand.lower(), f"(.* )?{brand.lower()}( .*)?") for brand in _BRANDS.split()}
_OF_SET = re.compile(
    r"(?:^|[\s#])(?:fa|bi|bx[sl]?|fe|ti|ni|ri|mdi|ion|glyphicon|feather|lucide|icon|cil|cui"
    r"|octicon|dashicons|pi|ph|anticon|codicon)-([\w-]+)"
)
_MODIFIERS = re.compile(r"fw|lg|sm|xs|\dx|solid|regular|light|brands|stack.*|inverse|tabler|inline")
_HOME = re.compile(r"\.?/([\w-]{1,8}/)?(index\.\w+)?")
_VARIANTS = r"( (o|f|in|alt|fill|line|outline|square|circle|v|h|vert\w*|horiz\w*|rounded))*"
PICTURES = ("avatar", "logo")
"""Known by what they are, whatever they show. They are not called icons."""


def icon_name(rendered: RenderedPage, control: Element, face: list[Element]) -> str | None:
    """`face` has the control's parts, without a menu that hangs from it."""
    if picture := _picture_name(control, face):
        return picture
    if control.state and control.state.expanded:  # its picture may have changed
        return None
    name = _claimed_name(control, face)
    if name == "menu":  # three dots and small arrows go by that name too
        pictures = rendered.pictures_in(control) or [rendered.ink_of(control) or box_of(control)]
        return name if has_bars(rendered.pixels_in(pictures[0])) else None
    return name


def _picture_name(control: Element, face: list[Element]) -> str | None:
    marks = " ".join(part.attributes.get(n, "") for part in face for n in ("class", "id")).lower()
    if "avatar" in marks and any(part.tag == "img" for part in face):
        return "avatar"
    is_home = _HOME.fullmatch(control.attributes.get("href", ""))
    return "logo" if is_home and re.search(r"logo(?!ut|n|ff)|brand(?!s)", marks) else None


def _claimed_name(control: Element, face: list[Element]) -> str | None:
    """Prefers the picture's own name, since a search button may show an arrow."""
    drawn = []
    for part in face:
        given = " ".join(part.attributes.get(name, "") for name in ("class", "href", "xlink:href"))
        found = _OF_SET.findall(given if part.tag != "a" else part.attributes.get("class", ""))
        drawn += [name for name in found if not _MODIFIERS.fullmatch(name)]
        drawn += [part.text] if part.text.isascii() and part.text.islower() else []
    for name, (picture, purpose) in _ICONS.items():
        spelled = (re.sub(r"[_-]", " ", each) for each in drawn)
        if picture and any(re.fullmatch(f"({picture}){_VARIANTS}", each) for each in spelled):
            return name
        is_open_to_purpose = purpose and not (drawn and picture)
        if is_open_to_purpose and re.fullmatch(purpose, (control.name or "").lower()):
            return name
    return None
