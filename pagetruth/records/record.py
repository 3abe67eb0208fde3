"""The JSON record stored next to each screenshot."""

import contextlib
import gzip
import re
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

import msgspec

from pagetruth.records.errors import DamagedCaptureError, StorageError
from pagetruth.records.labels import Category, Consent, Doubt, Flag, Hidden, Popup
from pagetruth.records.states import ScreenState, StatePlan
from pagetruth.records.trajectories import Trajectory

RECORD_FORMAT = 1
NO_URL = "https://pagetruth.invalid/"
"""The URL of HTML that was captured without one."""
_PUBLIC_HEADER = re.compile(
    r"accept(-.*)?|cache-control|dnt|from|pragma|referer|sec-.*|upgrade-.*|user-agent"
)

Box = tuple[float, float, float, float]
"""x, y, width and height, in screenshot pixels."""


class Viewport(msgspec.Struct, frozen=True):
    name: str
    width: int
    height: int
    scale: float


class Profile(msgspec.Struct, frozen=True, omit_defaults=True):
    """The browser settings and login that differ from the default. Holds no secrets."""

    id: str = ""
    """The profile's part of the capture id."""
    locale: str | None = None
    timezone: str | None = None
    color_scheme: str | None = None
    user_agent: str | None = None
    headers: tuple[str, ...] = ()
    """The names of the extra headers sent to the page's own site."""
    login: bool = False
    from_archive: bool = False

    @property
    def has_credentials(self) -> bool:
        return self.login or any(map(may_be_credential, self.headers))


def may_be_credential(header: str) -> bool:
    """True for any header except the standard ones that browsers send to every site."""
    return not _PUBLIC_HEADER.fullmatch(header)


class Screenshot(msgspec.Struct):
    file: str
    width: int
    height: int


class Style(msgspec.Struct, frozen=True, omit_defaults=True, rename="kebab", gc=False):
    """Computed style. A property with a default is left out of the JSON when it has that value."""

    display: str
    position: str
    color: str
    background_color: str
    font_family: str
    font_size: str
    font_weight: str
    font_style: str = "normal"
    line_height: str = "normal"
    text_align: str = "start"
    text_decoration_line: str = "none"
    background_image: str = "none"
    border_width: str = "0px"
    border_style: str = "none"
    border_color: str = ""
    border_radius: str = "0px"
    box_shadow: str = "none"
    opacity: str = "1"
    z_index: str = "auto"


class State(msgspec.Struct, omit_defaults=True, gc=False):
    """A control's state. What does not apply to it is left out."""

    checked: bool | Literal["mixed"] | None = None
    pressed: bool | Literal["mixed"] | None = None
    expanded: bool | None = None
    selected: bool | None = None
    disabled: bool = False
    required: bool = False
    readonly: bool = False
    value: str = ""


class Element(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    """An element or a pseudo-element. Only controls have a role, name, state and click point."""

    id: int
    parent: int | None
    tag: str
    attributes: dict[str, str]
    category: Category | None
    box: Box | None
    visible_box: Box | None
    visible_fraction: float
    hidden: Hidden | None
    uncertain: Doubt | None
    text: str
    lines: list[Box]
    line_texts: list[str]
    role: str | None = None
    name: str | None = None
    state: State | None = None
    click: tuple[float, float] | None = None
    style: Style


def is_box_doubtful(element: Element) -> bool:
    """Whether the box is uncertain. A fallback font affects only the style, not the box."""
    return element.uncertain not in {None, Doubt.FALLBACK_FONT}


class Replay(msgspec.Struct, kw_only=True):
    """Statistics of a capture replayed from an archive."""

    rendered_at: datetime
    missed: int
    """How many requests had no response in the archive."""
    missed_urls: list[str]
    """The first few of their URLs."""
    approximate: int
    """How many requests were answered with the response to a similar one."""


class Blocking(msgspec.Struct, kw_only=True):
    """The page's blocked analytics and advertising requests."""

    hosts: dict[str, int]
    """The number of blocked requests, by host."""
    lifted: bool = False
    """The page hid its content under blocking, so it was reloaded with nothing blocked."""


class Record(msgspec.Struct, kw_only=True):
    """One page at one viewport. Its screenshot and its HTML are files in the same folder."""

    format: int = RECORD_FORMAT
    url: str
    final_url: str
    status: int
    captured_at: datetime
    title: str
    language: str
    viewport: Viewport
    profile: Profile | None = None
    screenshot: Screenshot
    html: str
    archive: str | None = None
    """The name of its WARC file."""
    replay: Replay | None = None
    flags: list[Flag]
    consent: Consent | None
    popup: Popup | None = None
    blocking: Blocking | None = None
    forced_styles: dict[str, str] = {}
    """By CSS selector, the styles that were set for the screenshot and are not in the HTML."""
    links: list[str]
    nofollow: list[str]
    action_links: list[str] = []
    """The links that would change something, such as deleting or signing out."""
    missing_parts: list[str] = []
    """The first few subresources that the page needed and that failed with a transient error."""
    state_plan: StatePlan | None = None
    states: list[str] = []
    """The names of its states' records, without `.json`."""
    trajectories: list[Trajectory] = []
    elements: list[Element]

    def __repr__(self) -> str:
        return f"<Record {self.url} at {self.viewport.name}, {len(self.elements):,} elements>"


class StateRecord(Record, kw_only=True):
    """One screen of a page. It has only the elements that lie on that screen."""

    state: ScreenState


class Outline(msgspec.Struct):
    """A record's flags, which can be decoded without building its elements."""

    flags: list[str]


class _Versioned(msgspec.Struct):
    format: int
    state: msgspec.Raw = msgspec.Raw()


def encode_record(record: Record) -> bytes:
    return msgspec.json.encode(record)


def decode_record(data: bytes) -> Record:
    """Decode a record's JSON, which may be gzipped."""
    with _opened(data) as (text, is_state):
        return msgspec.json.decode(text, type=StateRecord if is_state else Record)


def decode_outline(data: bytes) -> Outline:
    with _opened(data) as (text, _):
        return msgspec.json.decode(text, type=Outline)


@contextlib.contextmanager
def _opened(data: bytes) -> Iterator[tuple[bytes, bool]]:
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        versioned = msgspec.json.decode(data, type=_Versioned)
        if (found := versioned.format) > RECORD_FORMAT:
            raise StorageError(
                f"The record has format {found}, and this version reads up to {RECORD_FORMAT}. "
                "Upgrade Pagetruth."
            )
        yield data, bool(len(versioned.state))
    except (msgspec.DecodeError, UnicodeDecodeError, OSError, EOFError, zlib.error) as error:
        raise DamagedCaptureError(f"The record is damaged: {error}") from error
