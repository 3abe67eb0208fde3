from scrapy import Request

from crawler.failures import PageError
from crawler.messages import lease_of
from pagestore.outcomes import Reason


class HttpFallbackMiddleware:
    """Tries http for a bare domain that does not answer on https."""

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        lease = lease_of(request)
        if (
            lease
            and lease.entry.address.scheme_guessed
            and request.url.startswith("https:")
            and isinstance(exception, PageError)
            and exception.reason in {Reason.CONNECTION_ERROR, Reason.TLS_ERROR}
        ):
            return request.replace(url=lease.entry.address._replace(scheme="http").url)
        return None
