"""Which of a page's links are worth a capture."""

from posixpath import splitext

from scrapy.linkextractors import IGNORED_EXTENSIONS

from crawler.urls import Address, parse_address
from pagestore.records import Record

# The endings left out are as often the end of a page's title, as in /wiki/Node.js.
_FILE_ENDINGS = {f".{ending}" for ending in IGNORED_EXTENSIONS} - {".ai", ".js", ".py", ".rb"}
_FILE_ENDINGS |= {".avif", ".csv", ".deb", ".epub", ".gz", ".ics", ".tgz", ".txt", ".xml"}


def links_to_follow(record: Record) -> list[Address]:
    refused = set(record.nofollow)
    links = (parse_address(link) for link in record.links if link not in refused)
    return list(filter(_may_be_page, links))


def _may_be_page(link: Address) -> bool:
    """Links to files would use up the site's cap and give no capture."""
    return splitext(link.rest.partition("?")[0])[1].lower() not in _FILE_ENDINGS
