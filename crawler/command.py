"""Base classes of the commands. They are not in `commands/`, where Scrapy would list them."""

import argparse
import os
import sys
from abc import abstractmethod
from pathlib import Path

from scrapy.commands import ScrapyCommand, ScrapyHelpFormatter
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from crawler.config.components import install_defaults
from crawler.config.refusals import refuse_mistyped
from crawler.environment import PRIORITY, settings_in_environment
from crawler.run.exit_status import ExitStatus
from pagetruth.records.errors import PagetruthError
from pagetruth.records.options.base import Option
from pagetruth.records.options.settings import SETTINGS
from pagetruth.records.printable import printable
from pagetruth.records.version import __version__

VERSION = f"pagetruth {__version__}"


def program() -> str:
    return "pagetruth" if Path(sys.argv[0]).name == "pagetruth" else "scrapy"


def how_to_go_on() -> str:
    return f"Run `{program()} crawl dom` with the same settings to go on."


def in_own_words(text: str) -> str:
    """Rewrites `scrapy COMMAND` in advice to the program name that the user typed."""
    return text.replace("`scrapy ", f"`{program()} ")


def report(error: PagetruthError) -> ExitStatus:
    print(f"Error: {printable(in_own_words(str(error)))}", file=sys.stderr)
    return ExitStatus.for_error(error)


def listing(title: str, meanings: dict[str, str]) -> str:
    width = max(map(len, meanings))
    lines = (f"  {name:<{width}}  {meaning}" for name, meaning in meanings.items())
    return "\n".join([title, "=" * len(title), *lines])


def option_listing(title: str, options: dict[str, Option]) -> str:
    def meaning(option: Option) -> str:
        default = "" if option.default in (None, "") else f" ({option.default})"
        return option.summary.replace("`", "") + default

    return listing(title, {name: meaning(option) for name, option in options.items()})


class _HelpFormatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    def format_part_strings(self, part_strings: list[str]) -> list[str]:
        """Scrapy takes any line that ends with a colon for a heading, even in an option's help."""
        is_option = part_strings and (part_strings[0] or "").startswith("  -")
        return part_strings if is_option else super().format_part_strings(part_strings)


class OwnCommand(ScrapyCommand):
    """Adds Pagetruth's name, version and settings to the help, and reads PAGETRUTH_ variables."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--version", action="version", version=VERSION)
        parser.prog, parser.formatter_class = program(), _HelpFormatter
        parser.usage = program() + (parser.usage or "").removeprefix("scrapy")
        parser.epilog = option_listing("Settings, as -s NAME=VALUE or PAGETRUTH_NAME", SETTINGS)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        try:
            self.settings.setdict(settings_in_environment(), PRIORITY)
        except ValueError as error:
            raise UsageError(
                f"a PAGETRUTH_ variable is not JSON: {error}", print_help=False
            ) from None
        super().process_options(args, opts)


class ProjectCommand(OwnCommand):
    """A command that starts no crawl, and shows its errors as one line."""

    requires_project = True
    requires_crawler_process = False
    operands: list[str] = []
    """The names under which the words after the command are put in `opts`."""

    def syntax(self) -> str:
        return " ".join(["[options]", *map(str.upper, self.operands)])

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if unknown := [a for a in args if a.startswith("-")] or args[len(self.operands) :]:
            raise UsageError(f"unrecognised arguments: {' '.join(unknown)}")
        if missing := self.operands[len(args) :]:
            raise UsageError(f"missing: {' '.join(missing).upper()}")
        vars(opts).update(zip(self.operands, args, strict=True))
        assert self.settings is not None
        try:
            install_defaults(self.settings)
            refuse_mistyped(self.settings)
            self.execute(self.settings, opts)
            sys.stdout.flush()
        except PagetruthError as error:
            self.exitcode = report(error)
        except BrokenPipeError:  # as after `| head`; Python would complain again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    @abstractmethod
    def execute(self, settings: Settings, opts: argparse.Namespace) -> None: ...
