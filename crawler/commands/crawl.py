import argparse
import asyncio
import logging

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from crawler.command import report
from crawler.exit_status import ExitStatus
from pagestore.errors import PagetruthError


class Command(crawl.Command):
    """Scrapy's command, with one-line errors and an exit status that says how the run went."""

    def short_desc(self) -> str:
        return "Capture a list of sites: crawl dom -a csv=sites.csv"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        assert self.settings is not None
        if len(args) != 1 or args[0] not in process.spider_loader.list():
            raise UsageError("name the spider, as in: crawl dom -a csv=sites.csv", print_help=False)

        from crawler.run import run_of
        from crawler.spiders.dom import DomSpider
        from crawler.workers import helpers

        crawler = process.create_crawler(args[0])
        if not issubclass(crawler.spidercls, DomSpider):  # a spider of the user's own
            super().run(args, opts)
            return
        try:
            with helpers(self.settings, opts.spargs):
                crawling = process.crawl(crawler, **opts.spargs)
                process.start()
        except PagetruthError as refusal:
            self.exitcode = report(refusal)
            return
        assert isinstance(crawling, asyncio.Task)
        if not crawling.done() or crawling.cancelled():
            self.exitcode = ExitStatus.INTERRUPTED
            return
        error = crawling.exception() or run_of(crawler).error
        if isinstance(error, PagetruthError):
            if self.settings["LOG_FILE"]:
                logging.getLogger("pagetruth").error("%s", error)
            self.exitcode = report(error)
        elif error:
            raise error
        else:
            self.exitcode = run_of(crawler).exit_status(crawler.stats.get_value("finish_reason"))
