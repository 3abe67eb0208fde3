"""Real websites to measure on, from pinned npm packages under the MIT licence."""

import hashlib
import io
import os
import shutil
import tarfile
import tempfile
import urllib.request
from pathlib import Path

Packages = dict[tuple[str, str, str], str]
"""Name, version and the site's folder, with the start of the archive's SHA-256."""

_PACKAGES: Packages = {
    ("startbootstrap-agency", "7.0.12", "dist"): "bc49d5677d6fd30ee77c",
    ("startbootstrap-clean-blog", "6.0.9", "dist"): "5c65d4e2d5705e29c6a1",
    ("startbootstrap-creative", "7.0.7", "dist"): "746c2e46c5292e797358",
    ("startbootstrap-modern-business", "5.0.7", "dist"): "5e1ec0e1d2cf550a49c1",
    ("startbootstrap-sb-admin-2", "4.1.4", "."): "5cb4d3875078a735953a",
    ("admin-lte", "2.4.18", "."): "2b29bbe4b09620c85d74",
    ("@digitallyhappy/backstrap", "0.5.1", "dist"): "c9b3be5c578e30b38da2",
    ("sneat-bootstrap-html-admin-template-free", "1.0.0", "."): "93c4f08f8c618dc956ac",
    ("tabler-ui", "0.0.34", "dist"): "04167737bbd743dc4f50",
}


def fetch_sites(folder: Path, packages: Packages = _PACKAGES) -> Path:
    """Unpacks those that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    for (name, version, root), digest in packages.items():
        site = folder / name.rpartition("/")[2]
        if site.exists():
            continue
        url = f"{registry}/{name}/-/{site.name}-{version}.tgz"
        with urllib.request.urlopen(url, timeout=120) as answer:
            content = answer.read()
        if not hashlib.sha256(content).hexdigest().startswith(digest):
            raise SystemExit(f"{url} is not the archive that was pinned.")
        with (
            tempfile.TemporaryDirectory() as work,
            tarfile.open(fileobj=io.BytesIO(content)) as archive,
        ):
            archive.extractall(work, filter="data")
            shutil.move(Path(work, "package", root), site)
    return folder
