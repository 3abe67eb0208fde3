"""Finding Chromium, and installing it and its fonts where they are missing."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from pagetruth.browser.process.fonts import FONT_PACKAGES, font_advice, scripts_without_font
from pagetruth.records.errors import InputError

# The headless shell comes first: it starts pages faster and in less memory.
_PROGRAMS = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
]
# The second is the sandbox for a kernel that gives a user no namespaces. Playwright's driver
# needs the third, which a minimal Debian lacks.
_PACKAGES = ["chromium-headless-shell", "chromium-sandbox", "libatomic1"]
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PLAYWRIGHT_COPIES = [
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
    "chromium-*/*/chrome",
]


def find_chromium(setting: str = "") -> str:
    if setting:
        if found := shutil.which(Path(setting).expanduser()):
            return found
        raise InputError(f"CHROMIUM_PATH is {setting}, which is not a program.")
    programs = (
        shutil.which(name, path=place) for name in _PROGRAMS for place in os.get_exec_path()
    )
    aside = ""
    for program in filter(None, programs):
        if not _is_snap(Path(program)):
            return program
        aside = f" ({program} only starts a snap, which is not used)"
    if found := _playwright_copy():
        return found
    raise InputError(
        f"Chromium was not found{aside}. Install it with `pagetruth chromium`, "
        "or set CHROMIUM_PATH."
    )


def sandbox_advice() -> str:
    """What to do when the sandbox does not start."""
    with contextlib.suppress(OSError):
        if _APPARMOR_SWITCH.read_text().strip() == "1":
            return (
                "AppArmor denies it user namespaces, as on Ubuntu 24.04. Give it a profile as in "
                "docs/install.md, install Google Chrome's .deb, or go without it with "
                "CHROMIUM_SANDBOX=False."
            )
    return (
        "Allow unprivileged user namespaces, install the package chromium-sandbox, or go without "
        "it with CHROMIUM_SANDBOX=False."
    )


@functools.cache
def version_of(executable: str) -> str:
    """Empty if it prints no version. Starting it will then show what is wrong."""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run([executable, "--version"], capture_output=True, timeout=20).stdout
        if found := re.search(rb"\d+(\.\d+){3}", said):
            return found[0].decode()
    return ""


def _is_snap(program: Path) -> bool:
    """Ubuntu's stub for a snap, or the snap, which cannot see our temporary folder."""
    with contextlib.suppress(OSError), program.open("rb") as file:
        start = file.read(4096)
        if start.startswith(b"#!") and b"/snap/bin/chromium" in start:
            return True
    return program.resolve().name == "snap"


def _playwright_copy() -> str | None:
    folder = Path(
        os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or platformdirs.user_cache_path("ms-playwright")
    )
    for pattern in _PLAYWRIGHT_COPIES:
        if copies := sorted(folder.glob(pattern)):
            return str(copies[-1])
    return None


def _can_use_apt() -> bool:
    return bool(shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo")))


def _apt_install(packages: list[str]) -> bool:
    sudo = ["sudo"] if os.geteuid() else []
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    # Chromium's recommended packages are a desktop's, down to a printer manager.
    install = [*apt, "-o", "DPkg::Lock::Timeout=300", "install", "-y", "--no-install-recommends"]
    return subprocess.run([*install, *packages], check=False).returncode == 0


def _install_chromium() -> None:
    playwright = [sys.executable, "-m", "playwright"]
    if _can_use_apt():
        # Debian has these packages. Ubuntu has only a snap, so it gets Playwright's copy.
        if _apt_install(_PACKAGES):
            return
        subprocess.run([*playwright, "install-deps", "chromium"], check=False)
    subprocess.run([*playwright, "install", "--only-shell", "chromium"], check=False)


def _ensure_fonts() -> None:
    """Missing fonts are not fatal: a crawl flags the pages that needed one."""
    if (missing := scripts_without_font()) and _can_use_apt():
        print(f"Installing fonts: {' '.join(FONT_PACKAGES)}", file=sys.stderr)
        _apt_install(FONT_PACKAGES)
        missing = scripts_without_font()
    if missing:
        print(
            f"Warning: {font_advice(missing)}\nUntil then, pages in these scripts are flagged "
            "missing_glyphs and left out of exports. `pagetruth doctor` checks the result.",
            file=sys.stderr,
        )


def ensure_chromium(setting: str = "") -> str:
    """Installs Chromium and its fonts where they are missing."""
    if setting:
        find_chromium(setting)  # a wrong path is reported before anything is installed
    _ensure_fonts()
    with contextlib.suppress(InputError):
        return find_chromium(setting)
    _install_chromium()
    try:
        return find_chromium()
    except InputError:
        raise InputError(
            "Chromium could not be installed. Install it, or set CHROMIUM_PATH."
        ) from None


def main() -> None:
    try:
        ensure_chromium(os.environ.get("PAGETRUTH_CHROMIUM_PATH", ""))
    except InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
