"""The folder that holds a browser's profile."""

import os
import shutil
import tempfile
from pathlib import Path

from pagetruth.store.processes import is_running


def make_scratch_folder() -> Path:
    """Also removes the profiles that killed runs have left."""
    for folder in Path(tempfile.gettempdir()).glob("pagetruth-[0-9]*-*"):
        owner = folder.name.split("-")[1]
        if owner.isdecimal() and not is_running(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"pagetruth-{os.getpid()}-"))
