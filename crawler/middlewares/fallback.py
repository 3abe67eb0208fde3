from scrapy import Request

from crawler.downloader.messages import lease_of
from pagetruth.net.failures import PageError
from pagetruth.net.guessing import next_guess
from pagetruth.net.urls import parse_url


class HttpFallbackMiddleware:
    """Tries `www.` and http for a bare domain that does not answer as it is on https."""

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not ((lease := lease_of(request)) and isinstance(exception, PageError)):
            return None
        entry, profile = lease.entry, lease.entry.rules.profile
        has_credentials = bool(profile and profile.has_credentials)
        guess = next_guess(entry.address, parse_url(request.url), exception, has_credentials)
        return request.replace(url=guess.url) if guess else None
