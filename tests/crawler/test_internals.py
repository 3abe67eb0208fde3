"""Private names of Scrapy and scrapy-playwright: where they are used, and that they still work."""

import ast
import asyncio
import functools
import inspect
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from scrapy import Spider, signals
from scrapy.commands import crawl
from scrapy.core.engine import ExecutionEngine, _Slot
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.reactor import CallLaterOnce
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawler import scrapy_internals
from crawler.component import Component, register
from crawler.downloader.handler import CaptureHandler
from crawler.feeds.exporter import StoreFeeds
from crawler.run.scheduler import FrontierScheduler
from crawler.spiders.dom import DomSpider
from tests.support.web import ROOT

PUBLIC_DESPITE_THE_UNDERSCORE = {"_asdict", "_replace", "_exit"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def test_one_module_reads_private_names_of_other_objects():
    users = {
        path.name
        for path in (ROOT / "crawler").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute)
        and is_private(node.attr)
        and node.attr not in PUBLIC_DESPITE_THE_UNDERSCORE
        and ast.unparse(node.value) not in {"self", "cls"}
    }
    assert users == {"scrapy_internals.py"}


def private_names_in(kind):
    tree = ast.parse(inspect.getsource(kind))
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    return set(filter(is_private, {*attributes, *vars(kind)})) - {"_abc_impl"}


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (CaptureHandler, {"_launch"}),
        (StoreFeeds, set()),
        (FrontierScheduler, set()),
        (DomSpider, set()),
    ],
)
def test_private_names_shared_with_a_base_class(kind, expected):
    bases = [base for base in kind.__mro__ if base.__module__.startswith("scrapy")]
    assert private_names_in(kind) & set().union(*map(private_names_in, bases)) == expected


def test_scrapy_playwright_starts_its_browser_in_the_method_that_we_override():
    source = inspect.getsource(ScrapyPlaywrightDownloadHandler)
    assert "browser_provider.start()" in inspect.getsource(ScrapyPlaywrightDownloadHandler._launch)
    assert source.count("browser_provider.start()") == 1


def test_waking_the_engine_schedules_its_next_call():
    nextcall = Mock(spec=CallLaterOnce)

    async def wake():
        scrapy_internals.wake(SimpleNamespace(_slot=_Slot(True, nextcall, Mock())))

    asyncio.run(wake())
    assert "self._slot = _Slot(" in inspect.getsource(ExecutionEngine)
    nextcall.schedule.assert_called_once_with()


@pytest.mark.filterwarnings("ignore::scrapy.exceptions.ScrapyDeprecationWarning")
def test_a_wrapper_gets_the_spider_if_its_method_needs_it():
    class Pipeline:
        def process_item(self, item, spider): ...

    def wrapper(item, spider=None):
        return spider

    manager = ItemPipelineManager(Pipeline(), crawler=SimpleNamespace(spider="the spider"))
    methods = manager.methods["process_item"]
    scrapy_internals.call_alike(manager, methods[0], wrapper)
    methods[0] = wrapper
    assert asyncio.run(manager.process_item_async({})) == "the spider"


def test_a_command_creates_a_crawler():
    command = crawl.Command()
    command.crawler_process = SimpleNamespace(create_crawler=Crawler)
    assert scrapy_internals.create_crawler(command, Spider).spidercls is Spider


def test_a_spider_file_is_imported(tmp_path):
    (file := tmp_path / "a_spider_file.py").write_text("NAME = 'mine'")
    assert scrapy_internals.import_file(str(file)).NAME == "mine"


def test_a_component_and_its_subclass_get_the_registered_arguments():
    class Base(Component):
        def __init__(self, value):
            self.value = value

    class Derived(Base): ...

    crawler = Crawler(Spider)
    register(crawler, [functools.partial(Base, 7)])
    assert Derived.from_crawler(crawler).value == 7
    assert Base.from_crawler(crawler) is Base.from_crawler(crawler)
    with pytest.raises(NotConfigured):
        Base.from_crawler(Crawler(Spider))
    crawler.signals.send_catch_log(signals.engine_stopped)
    with pytest.raises(NotConfigured):
        Base.from_crawler(crawler)
