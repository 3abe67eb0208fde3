"""The enumerations used in records. docs/records.md defines each value."""

from enum import StrEnum, auto

MASK = "█"
"""Stands for each character of a private value in an export."""


class Category(StrEnum):
    TEXT = auto()
    HEADING = auto()
    LINK = auto()
    BUTTON = auto()
    TEXT_INPUT = auto()
    CHECKBOX = auto()
    RADIO = auto()
    SELECT = auto()
    IMAGE = auto()
    ICON = auto()
    VIDEO = auto()
    TABLE = auto()
    LIST = auto()
    NAVIGATION = auto()
    FORM = auto()
    DIALOG = auto()


class Hidden(StrEnum):
    """Why nothing of an element can be seen."""

    NOT_RENDERED = auto()
    INVISIBLE = auto()
    TRANSPARENT = auto()
    BACK_FACE = auto()
    EMPTY = auto()
    OFF_PAGE = auto()
    BEYOND_CUT = auto()
    CLIPPED = auto()
    COVERED = auto()
    NO_INK = auto()


class Doubt(StrEnum):
    """Why a visible element's label may not match the pixels."""

    MAYBE_COVERED = auto()
    DISTORTED = auto()
    BLURRED = auto()
    FAINT = auto()
    NOT_LOADED = auto()
    FALLBACK_FONT = auto()
    MISSING_GLYPHS = auto()
    REDACTED = auto()


class Flag(StrEnum):
    """A problem noticed while the page was captured."""

    LOAD_UNFINISHED = auto()
    NETWORK_BUSY = auto()
    IMAGES_PENDING = auto()
    FONTS_PENDING = auto()
    OVERLAY = auto()
    DRIFT = auto()
    CUT = auto()
    BLANK = auto()
    VEILED = auto()
    PINNED = auto()
    VIRTUAL_LIST = auto()
    STATES_UNFINISHED = auto()
    INCOMPLETE = auto()
    MISSING_GLYPHS = auto()


class Consent(StrEnum):
    """What was done about a consent notice."""

    DECLINED = auto()
    REMOVED = auto()


class Popup(StrEnum):
    """What was done about a newsletter, sign-in or advertising pop-up."""

    CLOSED = auto()
    REMOVED = auto()
