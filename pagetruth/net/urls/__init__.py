"""Which URLs can be crawled, which are the same page, and which are worth following."""

from pagetruth.net.urls.page_url import (
    BadUrlError,
    PageUrl,
    Seed,
    columns_of,
    has_public_suffix,
    internal_links,
    is_ip_address,
    is_public_suffix,
    is_within,
    parse_url,
    site_of,
    web_address,
    web_origin,
)

__all__ = [
    "BadUrlError",
    "PageUrl",
    "Seed",
    "columns_of",
    "has_public_suffix",
    "internal_links",
    "is_ip_address",
    "is_public_suffix",
    "is_within",
    "parse_url",
    "site_of",
    "web_address",
    "web_origin",
]
