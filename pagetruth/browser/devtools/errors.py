"""What Chromium's errors mean for a page."""

import re

from pagetruth.net.failures import PageError
from pagetruth.records.outcomes import Reason

_BROWSER_ERRORS = [
    (r"CERT|SSL", Reason.TLS_ERROR),
    (r"TOO_MANY_REDIRECTS", Reason.TOO_MANY_REDIRECTS),
    (r"^TIMED_OUT", Reason.TIMEOUT),
    # A load is given up like this when its renderer dies. The document gate names other causes.
    (r"^ABORTED", Reason.BROWSER_CRASH),
    (r"HEADERS_TOO_BIG", Reason.TOO_LARGE),
    (r"HTTP_RESPONSE_CODE_FAILURE|INVALID_AUTH|REDIRECT|DECODING", Reason.HTTP_ERROR),
]


class DevToolsError(Exception):
    """The browser refused a command, as it does when a frame or a page has gone."""


def from_browser_error(message: str) -> PageError:
    if network := re.search(r"net::ERR_(\w+)", message):
        matches = (reason for pattern, reason in _BROWSER_ERRORS if re.search(pattern, network[1]))
        return PageError(next(matches, Reason.CONNECTION_ERROR), network[0])
    crashed = re.search(r"crashed|has been closed|Target closed", message)
    return PageError(Reason.BROWSER_CRASH if crashed else Reason.CAPTURE_ERROR, message)
