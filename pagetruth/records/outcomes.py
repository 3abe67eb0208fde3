"""The outcomes of a URL, and the reasons for failing or skipping it."""

from enum import StrEnum


class Outcome(StrEnum):
    CAPTURED = "captured"
    FAILED = "failed"
    SKIPPED = "skipped"


class Reason(StrEnum):
    """Why a URL has no capture."""

    DNS_ERROR = "dns_error"
    CONNECTION_ERROR = "connection_error"
    ADDRESS_BLOCKED = "address_blocked"
    TLS_ERROR = "tls_error"
    HTTP_ERROR = "http_error"
    NOT_HTML = "not_html"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    TIMEOUT = "timeout"
    TOO_LARGE = "too_large"
    BROWSER_CRASH = "browser_crash"
    CAPTURE_ERROR = "capture_error"
    ROBOTS_UNAVAILABLE = "robots_unavailable"
    COMPONENT_ERROR = "component_error"
    DAMAGED = "damaged"
    NOT_ARCHIVED = "not_archived"
    SIGNED_OUT = "signed_out"

    ROBOTS_DISALLOWED = "robots_disallowed"
    OPTED_OUT = "opted_out"
    FORGOTTEN = "forgotten"
    LEFT_SITE = "left_site"
    DUPLICATE = "duplicate"
    OUT_OF_SCOPE = "out_of_scope"
    ACTION_LINK = "action_link"
    DROPPED = "dropped"

    @property
    def outcome(self) -> Outcome:
        return Outcome.SKIPPED if self in _DELIBERATE else Outcome.FAILED


_DELIBERATE = {
    Reason.ROBOTS_DISALLOWED,
    Reason.OPTED_OUT,
    Reason.FORGOTTEN,
    Reason.LEFT_SITE,
    Reason.DUPLICATE,
    Reason.OUT_OF_SCOPE,
    Reason.ACTION_LINK,
    Reason.DROPPED,
}
