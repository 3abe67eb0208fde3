"""All that is used of Scrapy's private names. tests/crawler/test_internals.py pins them."""

from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand, runspider
from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from scrapy.core.engine import ExecutionEngine
    from scrapy.middleware import MiddlewareManager


def wake(engine: "ExecutionEngine") -> None:
    """Has it ask the scheduler now. It would otherwise sleep for up to 5 s."""
    if engine._slot:
        engine._slot.nextcall.schedule()


def call_alike(
    manager: "MiddlewareManager", method: Callable[..., Any], wrapper: Callable[..., Any]
) -> None:
    """Has it pass the spider to the wrapper, if it would have passed it to the method."""
    if method in manager._mw_methods_requiring_spider:
        manager._mw_methods_requiring_spider.add(wrapper)


def create_crawler(command: BaseRunSpiderCommand, spider: type[Spider] | str) -> Crawler:
    return command._create_crawler(spider)


def import_file(path: str) -> ModuleType:
    return runspider._import_file(path)
