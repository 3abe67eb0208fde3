"""Why an attempt at a page ended without a capture."""

import email.utils
import re
from datetime import UTC, datetime

from pagetruth.records.outcomes import Reason

MAX_PAUSE = 3600
_TRANSIENT_STATUSES = {408, 429, *range(500, 600)} - {501, 505}
"""Statuses worth retrying. 501 and 505 are permanent."""
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class AttemptError(Exception):
    """An attempt at a page has ended without a capture."""


class PageError(AttemptError):
    """Ends an attempt at one page. The crawl goes on."""

    def __init__(
        self,
        reason: Reason,
        detail: str = "",
        status: int | None = None,
        *,
        pause: float = 0,
        is_silent: bool = False,
    ) -> None:
        self.reason = reason
        self.detail = without_credentials(detail.strip().partition("\n")[0])[:300]
        self.status = status
        self.pause = pause
        """The seconds that the host asked us to wait."""
        self.is_silent = is_silent
        """Nothing responded at all, as when this machine's network is down."""
        super().__init__(f"{reason}: {self.detail}")

    @property
    def is_retryable(self) -> bool:
        """Whether a retry could succeed."""
        transient = {Reason.CAPTURE_ERROR, Reason.CONNECTION_ERROR}
        is_worth_waiting = self.is_silent and self.reason is not Reason.TIMEOUT
        return is_worth_waiting or is_transient(self.status) or self.reason in transient


class UnreadableError(PageError):
    """The host accepted the connection, but HttpClient could not read a response."""


class NoAnswerError(PageError):
    """A timeout before the host sent anything."""


class OverloadError(PageError):
    """A timeout while the page was still working and this machine's CPUs were saturated."""

    @property
    def is_retryable(self) -> bool:
        return True


class DeferPage(AttemptError):  # noqa: N818
    """Requeue the page without counting a failure, and pause its host for `pause` seconds."""

    def __init__(self, pause: float = 0) -> None:
        super().__init__()
        self.pause = pause


def is_transient(status: int | None) -> bool:
    return status in _TRANSIENT_STATUSES


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def retry_after(status: int, headers: dict[str, str]) -> float:
    value = headers.get("retry-after", "").strip() if status in {429, 503} else ""
    try:
        if value.isdecimal():
            return min(int(value), MAX_PAUSE)
        time = email.utils.parsedate_to_datetime(value)
        seconds = (time.replace(tzinfo=time.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return 0
    return min(max(0, seconds), MAX_PAUSE)
