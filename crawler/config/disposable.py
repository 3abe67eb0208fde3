"""`-a disposable` and `-a reset`, which belong to the run and are never stored."""

from collections.abc import Mapping

from pagetruth.records.errors import InputError
from pagetruth.records.options.arguments import DisposableArguments
from pagetruth.records.options.base import parse
from pagetruth.records.options.capture import StateOptions


class FromCommandLine(str):
    """An argument as the `crawl` command was given it."""


def disposable_arguments(given: Mapping[str, object]) -> DisposableArguments:
    own = parse(DisposableArguments, given, "-a ")
    if "_job" in given and ("reset" in own or own["disposable"]):
        name = "reset" if "reset" in own else "disposable"
        raise InputError(f"-a {name} is refused under scrapyd. Give it on the command line.")
    if "reset" in own:
        if not isinstance(own["reset"], FromCommandLine):
            raise InputError("reset is taken only from the command line, as -a reset=COMMAND.")
        if not own["reset"].strip():
            raise InputError("-a reset takes a shell command.")
        if not own["disposable"]:
            raise InputError("-a reset has no effect without -a disposable=true.")
    if own["disposable"]:
        if not parse(StateOptions, given, "-a ")["tasks"]:
            raise InputError("-a disposable has no effect without -a tasks.")
        if given.get("archive"):
            raise InputError("-a disposable needs the network, and a run with -a archive has none.")
    return own
