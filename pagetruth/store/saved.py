"""Finding the shots that `Shot.save` wrote to a folder."""

import re
import shlex
from pathlib import Path

_RECORD = re.compile(r"([0-9a-f]{24}-[^.]+)(\.[st]\d+)?\.json")


def saved_records(folder: Path) -> list[Path]:
    """Those of pages, and of the states and screens whose page is not there."""
    found = {path: name for path in folder.glob("*.json") if (name := _RECORD.fullmatch(path.name))}
    return sorted(
        path
        for path, name in found.items()
        if not (name[2] and folder / f"{name[1]}.json" in found)
    )


def advice_on_saved(folder: Path) -> str | None:
    """For a folder of saved shots that was taken for a dataset."""
    if not saved_records(folder):
        return None
    quoted = shlex.quote(str(folder))
    return (
        f"{folder} has saved shots, and is not a dataset yet. "
        f"`pagetruth add {quoted} -s STORE_URI={quoted}` makes it one."
    )
