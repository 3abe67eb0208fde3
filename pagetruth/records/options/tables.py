"""Updates the manual's tables: `python -m pagetruth.records.options.tables docs/settings.md`."""

import re
import sys
from pathlib import Path

from pagetruth.records.options import arguments, library, settings
from pagetruth.records.options.base import Option, declared

_MODULES = {"Argument": arguments, "Setting": settings, "Keyword": library}
_TABLE = re.compile(r"(?m)^(<!-- (Argument|Setting|Keyword): ([\w ]+) -->\n\n)(?:\|.*\n)*")
_NO_PRACTICAL_LIMIT = 1_000_000


def with_tables(page: str) -> str:
    """Each `<!-- Setting: GROUP GROUP -->` gets the table of those TypedDicts below it."""
    return _TABLE.sub(lambda found: found[1] + _table(found[2], found[3].split()), page)


def _table(kind: str, groups: list[str]) -> str:
    options = [o for group in groups for o in declared(getattr(_MODULES[kind], group)).values()]
    rows = [[kind, "Default", "Meaning", "Python"], ["---"] * 4, *(_row(kind, o) for o in options)]
    if not any(map(_in_python, options)):
        rows = [row[:-1] for row in rows]
    return "".join(f"| {' | '.join(row)} |\n".replace("|  |", "| |") for row in rows)


def _row(kind: str, option: Option) -> list[str]:
    name = option.name.upper() if kind == "Setting" else option.name
    default = "" if option.default in (None, "") else f"`{option.default}`"
    meaning = option.summary
    if option.bounds and option.bounds[1] < _NO_PRACTICAL_LIMIT:
        meaning += ". Range: {:g} to {:g}".format(*option.bounds)
    return [f"`{name}`", default, meaning, _in_python(option)]


def _in_python(option: Option) -> str:
    if option in declared(library.PageOptions).values():
        return "per page"
    return "yes" if option in declared(library.Options).values() else ""


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_tables(path.read_text()))
