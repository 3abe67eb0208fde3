"""Which of a page's links are worth a capture."""

import re
from posixpath import splitext

from scrapy.linkextractors import IGNORED_EXTENSIONS

from pagetruth.net.urls.action_links import ActionLink, actions_of
from pagetruth.net.urls.link_clues import FoundLink, PageClues
from pagetruth.net.urls.page_url import PageUrl, parse_url
from pagetruth.records.record import Record

# The endings left out are as often the end of a page's title, as in /wiki/Node.js.
_FILE_ENDINGS = {f".{ending}" for ending in IGNORED_EXTENSIONS} - {".ai", ".js", ".py", ".rb"}
_FILE_ENDINGS |= {".avif", ".csv", ".deb", ".epub", ".gz", ".ics", ".tgz", ".txt", ".xml"}
_ASSET = re.compile(
    r"/(js|javascripts?|scripts|static|assets|dist)/.*\.(m?js|json|map)$|\.min\.js$"
)


def links_to_follow(record: Record, is_new: bool = False) -> list[PageUrl]:
    """Those that act are among them as ActionLink, so that they end with a named outcome.

    Only a record that `is_new` is known to have been examined for those.
    """
    has_credentials = record.profile and record.profile.has_credentials
    if has_credentials and parse_url(record.url).site != parse_url(record.final_url).site:
        return []  # they would inherit credentials that are meant for the listed site
    actions = {} if is_new and not record.action_links else actions_of(record)
    refused = set(record.nofollow)
    clues = PageClues(record)
    links = [
        ActionLink.of(parse_url(link), actions[link])
        if link in actions
        else FoundLink.of(parse_url(link), clues)
        for link in record.links
        if link in actions or link not in refused
    ]
    return list(filter(may_be_page, links))


def may_be_page(link: PageUrl) -> bool:
    """Links to files would use up the site's cap and give no capture."""
    path = link.rest.partition("?")[0].lower()
    return splitext(path)[1] not in _FILE_ENDINGS and not _ASSET.search(path)
