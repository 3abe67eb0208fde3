"""What a spider, pipeline, middleware or extension of your own needs. See docs/python.md."""

import pagetruth.cli  # noqa: F401  finds our packages, even beside a user's crawler.py
from crawler.downloader.messages import CaptureResponse
from crawler.items import ElementItem, PageItem
from crawler.signals import page_ended
from crawler.spiders.dom import DomSpider
from pagetruth.frontier import Lease

__all__ = ["CaptureResponse", "DomSpider", "ElementItem", "Lease", "PageItem", "page_ended"]
