"""What the download handler is given. Scrapy builds it from the crawler alone."""

from typing import Any, Protocol, cast

from scrapy.crawler import Crawler

from crawler.config.arguments import Arguments
from crawler.config.settings import Config
from crawler.downloader.browser import BrowserStarter
from crawler.downloader.contexts import Contexts
from pagetruth.archives.reading.archive import Archive
from pagetruth.browser.capturer import Captured, Capturer, Visit
from pagetruth.frontier import HostPacing, Lease
from pagetruth.net.connector import Connector
from pagetruth.net.visitor import Visitor
from pagetruth.store.files import FileStore


class Logins(Protocol):
    async def capture(self, visit: Visit, lease: Lease) -> Captured: ...


class HandlerNeeds(Protocol):
    archive: Archive | None
    arguments: Arguments
    config: Config
    browser: BrowserStarter
    capturer: Capturer
    connector: Connector
    frontier: HostPacing
    contexts: Contexts
    logins: Logins
    visitor: Visitor
    store: FileStore


def needs_of(crawler: Crawler) -> HandlerNeeds:
    return cast(HandlerNeeds, cast(Any, crawler.spider).run_parts)
