"""The fonts that a machine needs. Without them, most of the world's scripts are empty boxes."""

import shutil
import subprocess
import sys
from typing import NamedTuple


class Script(NamedTuple):
    name: str
    pair: str
    """Two of its characters."""
    package: str
    """The package in Debian and Ubuntu."""


SCRIPTS = [
    Script("Latin", "ag", "fonts-liberation"),
    Script("Chinese", "这國", "fonts-noto-cjk"),
    Script("Japanese", "あカ", "fonts-noto-cjk"),
    Script("Korean", "한글", "fonts-noto-cjk"),
    Script("Arabic", "شع", "fonts-noto-core"),
    Script("Devanagari", "कह", "fonts-noto-core"),
    Script("Thai", "กฮ", "fonts-noto-core"),
    Script("emoji", "🍕🚀", "fonts-noto-color-emoji"),
]
FONT_PACKAGES = ["fontconfig", *dict.fromkeys(script.package for script in SCRIPTS)]


def scripts_without_font() -> list[Script]:
    """Asks fontconfig, which is quicker than a browser. macOS has fonts for all scripts."""
    if sys.platform == "darwin":
        return []
    if not shutil.which("fc-list"):
        return SCRIPTS
    return [script for script in SCRIPTS if not _has_font(script)]


def font_advice(missing: list[Script]) -> str:
    packages = " ".join(dict.fromkeys(script.package for script in missing))
    return (
        f"No font draws {', '.join(script.name for script in missing)}. Install one for each; "
        f"on Debian and Ubuntu: sudo apt-get install {packages}"
    )


def _has_font(script: Script) -> bool:
    pattern = ":charset=" + " ".join(f"{ord(character):x}" for character in script.pair)
    return subprocess.run(["fc-list", "--quiet", pattern], capture_output=True).returncode == 0
