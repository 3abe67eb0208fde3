"""What the commands share. It lies outside `commands/`, where every class would be a command."""

import argparse
import os
import sys
from abc import abstractmethod

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from crawler.exit_status import ExitStatus
from pagestore.errors import PagetruthError


def report(error: PagetruthError) -> ExitStatus:
    print(f"Error: {error}", file=sys.stderr)
    return ExitStatus.for_error(error)


class ProjectCommand(ScrapyCommand):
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
            self.execute(self.settings, opts)
            sys.stdout.flush()
        except PagetruthError as error:
            self.exitcode = report(error)
        except BrokenPipeError:  # as after `| head`; Python would complain again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    @abstractmethod
    def execute(self, settings: Settings, opts: argparse.Namespace) -> None: ...
