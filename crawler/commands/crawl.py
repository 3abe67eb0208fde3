import argparse
import asyncio
import gc
import importlib
import logging
from typing import Any, cast

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from crawler.command import OwnCommand, option_listing, report
from crawler.config.disposable import FromCommandLine
from crawler.environment import BY_COMMAND
from crawler.run.exit_status import ExitStatus
from crawler.scrapy_internals import create_crawler
from pagetruth.records.errors import PagetruthError
from pagetruth.records.options.arguments import ARGUMENTS
from pagetruth.records.printable import printable


class Command(OwnCommand, crawl.Command):
    """Scrapy's command, with one-line errors and an exit status that says how the run went."""

    def short_desc(self) -> str:
        return "Capture a list of sites: crawl dom -a csv=sites.csv"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        arguments = option_listing("Arguments, as -a NAME=VALUE", ARGUMENTS)
        parser.epilog = f"{arguments}\n\n{parser.epilog}"

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        self.settings.set(BY_COMMAND, True, "command")
        # The spiders are imported next. What that makes is never garbage.
        gc.disable()
        # It searches all loaded modules for each frame of the stack, which is cheap only now.
        importlib.import_module("scrapy.core.downloader.contextfactory")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.freeze()
        gc.enable()
        assert self.crawler_process is not None
        known = self.crawler_process.spider_loader.list()
        if len(args) != 1 or args[0] not in known:
            there = f" There are: {', '.join(sorted(known))}" if len(args) == 1 else ""
            raise UsageError(
                f"name the spider, as in: crawl dom -a csv=sites.csv.{there}", print_help=False
            )
        self._crawl(create_crawler(self, args[0]), opts.spargs)

    def _crawl(self, crawler: Crawler, arguments: dict[str, Any]) -> None:
        from crawler.assembly import Assembly
        from crawler.spiders.dom import DomSpider

        process = self.crawler_process
        assert process is not None
        if "reset" in arguments:
            arguments["reset"] = FromCommandLine(arguments["reset"])
        crawling = process.crawl(crawler, **arguments)
        process.start()
        # A spider of another kind gets what Scrapy's own command gives.
        if not (issubclass(crawler.spidercls, DomSpider) and isinstance(crawling, asyncio.Task)):
            self.exitcode = int(process.bootstrap_failed)
        elif not crawling.done() or crawling.cancelled():
            self.exitcode = ExitStatus.INTERRUPTED
        else:
            try:
                crawling.result()
                self.exitcode = cast(Assembly, crawler.get_extension(Assembly)).exit_status()
            except PagetruthError as error:
                if crawler.settings["LOG_FILE"]:
                    logging.getLogger("pagetruth").error("%s", printable(str(error)))
                self.exitcode = report(error)
