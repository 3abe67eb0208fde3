"""Why a page could not be captured, whether the browser or Scrapy's own client found out."""

import re

from scrapy import exceptions

from pagestore.outcomes import Reason

_BROWSER_ERRORS = [
    (r"NAME_NOT_RESOLVED|NAME_RESOLUTION|^DNS_", Reason.DNS_ERROR),
    (r"CERT|SSL", Reason.TLS_ERROR),
    (r"TOO_MANY_REDIRECTS", Reason.TOO_MANY_REDIRECTS),
    (r"^TIMED_OUT", Reason.TIMEOUT),
    (r"HTTP_RESPONSE_CODE_FAILURE|INVALID_AUTH|REDIRECT|DECODING", Reason.HTTP_ERROR),
]
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504, 522, 524}


class PageError(exceptions.IgnoreRequest):
    """Ends an attempt at one page. The crawl goes on."""

    def __init__(self, reason: Reason, detail: str = "", status: int | None = None) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason = reason
        self.detail = detail.strip().partition("\n")[0][:300]
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Whether another attempt could end differently."""
        return self.status in _PASSING_STATUSES or self.reason in {
            Reason.BROWSER_CRASH,
            Reason.CAPTURE_ERROR,
            Reason.CONNECTION_ERROR,
            Reason.ROBOTS_UNAVAILABLE,
        }


def from_browser_error(message: str) -> PageError:
    if network := re.search(r"net::ERR_(\w+)", message):
        matches = (reason for pattern, reason in _BROWSER_ERRORS if re.search(pattern, network[1]))
        return PageError(next(matches, Reason.CONNECTION_ERROR), network[0])
    crashed = re.search(r"crashed|has been closed|Target closed", message)
    return PageError(Reason.BROWSER_CRASH if crashed else Reason.CAPTURE_ERROR, message)


def from_client_error(error: Exception) -> PageError:
    detail = str(error) or type(error).__name__
    if isinstance(error, exceptions.CannotResolveHostError):
        return PageError(Reason.DNS_ERROR, detail)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return PageError(Reason.CONNECTION_ERROR, "no answer in time")
    if "SSL" in detail:
        return PageError(Reason.TLS_ERROR, "the TLS handshake failed")
    return PageError(Reason.CONNECTION_ERROR, detail)
