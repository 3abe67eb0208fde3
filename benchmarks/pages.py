"""Real websites to measure on, from pinned and openly licensed npm packages."""

import csv
import hashlib
import io
import os
import shutil
import tarfile
import tempfile
import urllib.request
from collections.abc import Iterable
from pathlib import Path

with Path(__file__).with_name("sites.csv").open() as _file:
    SITES = {row["package"].rpartition("/")[2]: row for row in csv.DictReader(_file)}
"""By name. `root` is the site's folder in its package, and `sha256` starts the archive's digest."""
_MEASURED = (
    "startbootstrap-agency",
    "startbootstrap-clean-blog",
    "startbootstrap-creative",
    "startbootstrap-modern-business",
    "startbootstrap-sb-admin-2",
    "admin-lte",
    "backstrap",
    "sneat-bootstrap-html-admin-template-free",
    "tabler-ui",
)


def fetch_sites(folder: Path, names: Iterable[str] = _MEASURED) -> Path:
    """Unpacks those that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    for name in names:
        site, pinned = folder / name, SITES[name]
        if site.exists():
            continue
        url = f"{registry}/{pinned['package']}/-/{name}-{pinned['version']}.tgz"
        with urllib.request.urlopen(url, timeout=120) as answer:
            content = answer.read()
        if not hashlib.sha256(content).hexdigest().startswith(pinned["sha256"]):
            raise SystemExit(f"{url} is not the archive that was pinned.")
        with (
            tempfile.TemporaryDirectory() as work,
            tarfile.open(fileobj=io.BytesIO(content)) as archive,
        ):
            archive.extractall(work, filter="data")
            shutil.move(Path(work, "package", pinned["root"]), site)
    return folder
