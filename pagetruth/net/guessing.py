"""Fallback URLs for a bare domain that does not respond at https://DOMAIN."""

from pagetruth.net.addresses import is_loopback_name
from pagetruth.net.failures import NoAnswerError, PageError
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason


def next_guess(
    listed: PageUrl, tried: PageUrl, error: PageError, has_credentials: bool
) -> PageUrl | None:
    """The next URL to try: `www.` if the name does not resolve, http if https fails."""
    if not listed.scheme_guessed or tried.scheme != "https":
        return None
    if error.reason in {Reason.DNS_ERROR, Reason.NOT_ARCHIVED}:
        is_bare = tried.hostname == listed.hostname == listed.site
        return tried._replace(hostname=f"www.{tried.hostname}") if is_bare else None
    is_unanswered = isinstance(error, NoAnswerError) or error.reason in {
        Reason.CONNECTION_ERROR,
        Reason.TLS_ERROR,
    }
    would_expose = has_credentials and not is_loopback_name(tried.hostname)
    return tried._replace(scheme="http") if is_unanswered and not would_expose else None
