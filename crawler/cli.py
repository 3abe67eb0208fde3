"""`pagetruth COMMAND`, and what the commands share. In `commands/`, every class would be one."""

import argparse
import json
import os
import sys
from abc import abstractmethod
from pathlib import Path

from scrapy.cmdline import execute
from scrapy.commands import ScrapyCommand, ScrapyHelpFormatter
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.misc import walk_modules_iter

import pagestore
from crawler import settings as defaults
from crawler.config.components import install_defaults
from crawler.config.environment import PRIORITY, settings_in_environment
from crawler.config.project import project_settings
from crawler.config.reference import SETTINGS
from crawler.config.refusals import refuse_mistyped
from crawler.config.values import near_miss
from crawler.run.exit_status import ExitStatus
from crawler.seeds.printable import printable
from pagestore.errors import InputError, PagetruthError

ORDER = "_PAGETRUTH_ORDER"
"""The variable in which a worker is given its settings and arguments."""
_VERSION = f"pagetruth {pagestore.__version__}"


def program() -> str:
    return "pagetruth" if Path(sys.argv[0]).name == "pagetruth" else "scrapy"


def in_own_words(text: str) -> str:
    """Advice names commands as the user has called this one."""
    return text.replace("`scrapy ", f"`{program()} ")


def report(error: PagetruthError) -> ExitStatus:
    print(f"Error: {printable(in_own_words(str(error)))}", file=sys.stderr)
    return ExitStatus.for_error(error)


def listing(title: str, meanings: dict[str, str]) -> str:
    width = max(map(len, meanings))
    lines = (f"  {name:<{width}}  {meaning}" for name, meaning in meanings.items())
    return "\n".join([title, "=" * len(title), *lines])


class _HelpFormatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    pass


class OwnCommand(ScrapyCommand):
    """Its help has our name, version and settings, and the environment's settings count."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--version", action="version", version=_VERSION)
        parser.prog, parser.formatter_class = program(), _HelpFormatter
        parser.usage = program() + (parser.usage or "").removeprefix("scrapy")
        meanings = {
            name: f"{meaning} ({default})"
            if (default := defaults.before_environment.get(name, "")) != ""
            else meaning
            for name, meaning in SETTINGS.items()
        }
        parser.epilog = listing("Settings, as -s NAME=VALUE or PAGETRUTH_NAME", meanings)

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


def main() -> None:
    # As Scrapy does for a project, so that the user's modules are found.
    if not sys.flags.safe_path:
        sys.path.append(str(Path.cwd()))
    sys.argv[0], words = str(Path(sys.argv[0]).with_name("pagetruth")), sys.argv[1:]
    if words[:1] in (["--version"], ["-V"], ["version"]):
        print(_VERSION)
    elif not words or words[0] in {"-h", "--help", "help"}:
        print(_overview())
    else:
        try:
            settings = project_settings()
        except InputError as error:
            sys.exit(report(error))
        _refuse_unknown(words[0], settings)
        order = json.loads(os.environ.pop(ORDER, "{}"))
        for name, (value, priority) in order.get("settings", {}).items():
            settings.set(name, value, priority)
        execute([*sys.argv, *(f"-a{word}" for word in order.get("arguments", ()))], settings)


def _commands() -> dict[str, str]:
    modules = walk_modules_iter("crawler.commands")
    return {
        m.__name__.rpartition(".")[2]: m.Command().short_desc()
        for m in modules
        if hasattr(m, "Command")
    }


def _overview() -> str:
    return (
        f"{_VERSION} turns websites into screenshots with element labels.\n\n"
        "Usage: pagetruth COMMAND [options]\n\n"
        f"{listing('Commands', _commands())}\n\n"
        "`pagetruth crawl --help` lists the arguments and settings."
    )


def _refuse_unknown(word: str, settings: Settings) -> None:
    """Scrapy would, but in its own name and with no suggestion."""
    ours = _commands()
    is_ours_alone = settings["COMMANDS_MODULE"] == defaults.COMMANDS_MODULE
    if is_ours_alone and word not in ours and (meant := near_miss(word, ours)):
        sys.exit(report(InputError(f"There is no command {word}. Did you mean {meant}?")))


if __name__ == "__main__":
    main()
