"""The autoconsent add-on. It is kept in the store, where every worker of a crawl finds it."""

import hashlib
import io
import tarfile
import urllib.request
from dataclasses import dataclass, field
from posixpath import basename

from pagetruth.records.errors import PagetruthError
from pagetruth.store.files import FileStore, MissingFileError

VERSION = "16.23.0"
FOLDER = f"addons/autoconsent-{VERSION}"
_SCRIPT, _RULES = "dist/autoconsent.playwright.js", "rules/rules.json"
# In the order of writing: the script comes last, so whoever finds it finds the rest.
_SHA256 = {
    "LICENSE": "fab3dd6bdab226f1c08630b1dd917e11fcb4ec5e1e020e2c16f83a0a13863e85",
    _RULES: "e4c2a7e84a5dc5d74104ec52fb1125fa68d088cb22c49043a917967aa82acb73",
    _SCRIPT: "d5d1d372976129e25596e0959f85cb954eec4d783684da1055e3ac0dc4d9b58e",
}
_MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Autoconsent:
    script: str = field(repr=False)
    rules: str = field(repr=False)


def fetch_autoconsent(store: FileStore, registry: str) -> None:
    url = f"{registry.rstrip('/')}/@duckduckgo/autoconsent/-/autoconsent-{VERSION}.tgz"
    try:
        with urllib.request.urlopen(url, timeout=60) as answer:
            content = io.BytesIO(answer.read(_MAX_BYTES))
        with tarfile.open(fileobj=content) as package:
            files = {name: package.extractfile(f"package/{name}") for name in _SHA256}
            checked = {n: _checked(n, file.read() if file else b"") for n, file in files.items()}
    except (OSError, ValueError, KeyError, EOFError, tarfile.TarError) as error:
        raise PagetruthError(
            f"Cannot fetch autoconsent: {error}. Check the network, or give --registry."
        ) from error
    for name, data in checked.items():
        store.put(f"{FOLDER}/{basename(name)}", data)


def load_autoconsent(store: FileStore) -> Autoconsent | None:
    try:
        script, rules = (
            _checked(name, store.get(f"{FOLDER}/{basename(name)}")) for name in (_SCRIPT, _RULES)
        )
    except MissingFileError:
        return None
    return Autoconsent(script.decode(), rules.decode())


def _checked(name: str, data: bytes) -> bytes:
    if hashlib.sha256(data).hexdigest() != _SHA256[name]:
        raise PagetruthError(
            f"autoconsent's {basename(name)} is not the one published as {VERSION}. "
            "Run `scrapy autoconsent` with a registry that you trust."
        )
    return data
