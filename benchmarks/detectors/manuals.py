"""Openly licensed manuals from Debian's packages, for prose with links, lists and tables."""

import shutil
import subprocess
import tempfile
from pathlib import Path

MANUALS = {
    "apache2-doc": "doc/apache2-doc/manual",
    "debian-handbook": "doc/debian-handbook/html",
    "freetype2-doc": "doc/libfreetype-dev",
    "git-doc": "doc/git-doc",
    "libcommons-lang3-java-doc": "doc/libcommons-lang3-java/api",
    "libeigen3-doc": "doc/libeigen3-dev/html",
    "libjs-spectre-docs": "doc/libjs-spectre-docs/docs",
    "nodejs-doc": "doc/nodejs/api",
    "ntpsec-doc": "doc/ntpsec-doc/html",
    "postgresql-doc-15": "doc/postgresql-doc-15/html",
    "povray-doc": "doc/povray/html",
    "python-django-doc": "doc/python-django-doc/html",
    "python-flask-doc": "doc/python-flask-doc/html",
    "python3.11-doc": "doc/python3.11/html",
    "sqlite3-doc": "doc/sqlite3",
    "tomcat10-docs": "tomcat10-docs/docs",
}
"""Each package of Debian 12, and its site's folder under /usr/share."""


def fetch_manuals(folder: Path) -> None:
    """Unpacks those that the folder lacks. Nothing is installed."""
    for package, root in MANUALS.items():
        if not (folder / package).exists():
            with tempfile.TemporaryDirectory() as work:
                subprocess.run(["apt-get", "download", "-qq", package], cwd=work, check=True)
                subprocess.run(["dpkg", "-x", *Path(work).glob("*.deb"), work], check=True)
                shutil.move(Path(work, "usr/share", root), folder / package)
