"""The folder that holds a browser's profile."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pagestore.processes import is_running


def make_scratch_folder() -> Path:
    """Also removes the profiles that killed runs have left."""
    for folder in Path(tempfile.gettempdir()).glob("pagetruth-[0-9]*-*"):
        owner = folder.name.split("-")[1]
        if owner.isdecimal() and not is_running(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"pagetruth-{os.getpid()}-"))


@contextlib.contextmanager
def driver_environment(scratch: Path) -> Iterator[None]:
    """For starting Playwright's driver, which makes the browser's profile and has no options."""
    own = {"TMPDIR": str(scratch), "NODE_OPTIONS": "--max-semi-space-size=2"}
    usual = {name: os.environ[name] for name in own if name in os.environ}
    os.environ.update(own)
    try:
        yield
    finally:
        for name in own:
            del os.environ[name]
        os.environ.update(usual)
