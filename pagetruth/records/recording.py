"""A page's recorded network traffic, as plain data."""

from dataclasses import dataclass, field
from datetime import datetime

import msgspec

ARCHIVE_FORMAT = 1
MAX_BODY_BYTES = 50_000_000
MAX_POSTED_BYTES = 32_000

Headers = list[tuple[str, str]]
"""Name and value pairs, with lower-case names."""

_OF_TRANSPORT = {"connection", "content-encoding", "content-length", "transfer-encoding"}


def without_transport(headers: Headers) -> Headers:
    """Drop the transport headers, which do not apply to a decoded body."""
    return [(n, value) for n, value in headers if n not in _OF_TRANSPORT and n[:1] not in ":"]


@dataclass(kw_only=True)
class Exchange:
    """A request and its response."""

    url: str
    time: datetime
    method: str = "GET"
    request_headers: Headers = field(default_factory=list, repr=False)
    posted: bytes = field(default=b"", repr=False)
    status: int
    headers: Headers = field(repr=False)
    body: bytes = field(default=b"", repr=False)
    is_truncated: bool = False
    """The body was still downloading when the page was closed."""


class PageNotes(msgspec.Struct, kw_only=True):
    """What replay needs besides the responses."""

    format: int = ARCHIVE_FORMAT
    url: str
    viewport: str
    started_at: datetime
    """The start time of the page's clock."""
    seed: str
    """The seed of the page's random numbers."""
    captured_at: datetime
    title: str = ""
    failed: list[str] = []
    """The URLs that gave no response."""
    login: bool = False
    """The visit was signed in. Set on export; in a store, the capture's record says it."""


@dataclass(frozen=True)
class Recording:
    notes: PageNotes
    exchanges: list[Exchange] = field(repr=False)
