import argparse
from pathlib import Path

from scrapy.commands import runspider
from scrapy.exceptions import UsageError
from scrapy.utils.spider import iter_spider_classes

from crawler.commands import crawl
from crawler.scrapy_internals import create_crawler, import_file


class Command(crawl.Command):
    """Scrapy's command, with the errors and the exit status of `crawl`."""

    requires_project = False
    default_settings = runspider.Command.default_settings

    def syntax(self) -> str:
        return "[options] <spider_file>"

    def short_desc(self) -> str:
        return "Run a spider of your own from a file, such as a subclass of ours"

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or not Path(args[0]).is_file():
            raise UsageError("name the spider's file", print_help=False)
        try:
            *_, spider = iter_spider_classes(import_file(args[0]))
        except (ImportError, ValueError) as error:
            raise UsageError(
                f"no spider can be loaded from {args[0]}: {error}", print_help=False
            ) from None
        self._crawl(create_crawler(self, spider), opts.spargs)
