"""The environment and the temporary folder that the browser and its driver run in."""

import contextlib
import importlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pagestore.processes import is_running

# All else stays behind, and with it whatever secrets the environment holds.
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LANG|LANGUAGE|LC_\w+|TZ|LD_LIBRARY_PATH|XDG_\w+|FONTCONFIG_\w+|PLAYWRIGHT_\w+"
    r"|CHROME_DEVEL_SANDBOX|SSL_CERT_\w+"
)


def make_scratch_folder() -> Path:
    """Also removes the profiles that killed runs have left."""
    for folder in Path(tempfile.gettempdir()).glob("pagetruth-[0-9]*-*"):
        owner = folder.name.split("-")[1]
        if owner.isdecimal() and not is_running(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"pagetruth-{os.getpid()}-"))


@contextlib.contextmanager
def clean_driver_environment(scratch: Path) -> Iterator[None]:
    """Playwright has no option for its driver's environment, which the browser inherits."""
    transport = vars(importlib.import_module("playwright._impl._transport"))
    usual = transport["get_driver_env"]

    def clean() -> dict[str, str]:
        kept = {k: v for k, v in usual().items() if _PASSED_ON.fullmatch(k) or k.startswith("PW_")}
        return kept | {"TMPDIR": str(scratch)}

    transport["get_driver_env"] = clean
    try:
        yield
    finally:
        transport["get_driver_env"] = usual
