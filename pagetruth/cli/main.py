"""`pagetruth COMMAND`: Scrapy's command line with this project's settings, from any folder."""

import json
import os
import sys
from pathlib import Path

from scrapy.cmdline import execute
from scrapy.settings import Settings
from scrapy.utils.misc import walk_modules_iter

from crawler import settings as defaults
from crawler.command import VERSION, listing, report
from crawler.environment import ORDER
from pagetruth.cli.project import project_settings
from pagetruth.records.errors import InputError
from pagetruth.records.values import near_miss


def main() -> None:
    # As Scrapy does for a project, so that the user's modules are found.
    if not sys.flags.safe_path:
        sys.path.append(str(Path.cwd()))
    sys.argv[0], words = str(Path(sys.argv[0]).with_name("pagetruth")), sys.argv[1:]
    if words[:1] in (["--version"], ["-V"], ["version"]):
        print(VERSION)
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
        f"{VERSION} turns websites into screenshots with element labels.\n\n"
        "Usage: pagetruth COMMAND [options]\n\n"
        f"{listing('Commands', _commands())}\n\n"
        "`pagetruth crawl --help` lists the arguments and settings."
    )


def _refuse_unknown(word: str, settings: Settings) -> None:
    """Suggests a correction, which Scrapy's own error would not."""
    ours = _commands()
    is_ours_alone = settings["COMMANDS_MODULE"] == defaults.COMMANDS_MODULE
    if is_ours_alone and word not in ours and (meant := near_miss(word, ours)):
        sys.exit(report(InputError(f"There is no command {word}. Did you mean {meant}?")))
