"""What the download handler is given. Scrapy builds it from the crawler alone."""

from typing import Any, Protocol, cast

from scrapy.crawler import Crawler

from crawler.browser.capturer import Captured, Capturer, Visit
from crawler.config.arguments import Arguments
from crawler.config.profiles import Visitor
from crawler.config.settings import Config
from crawler.downloader.browser import BrowserStarter
from crawler.downloader.contexts import Contexts
from crawler.frontier import HostPacing, Lease
from crawler.network.archives.archive import Archive
from crawler.network.connector import Connector
from pagestore.files import FileStore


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
