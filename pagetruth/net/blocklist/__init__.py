"""Matching analytics and advertising requests, by EasyList, EasyPrivacy or a user's lists."""

import functools
import gzip
import re
from importlib.resources import files
from pathlib import Path

import adblock

from pagetruth.records.errors import InputError

SHIPPED = ("easylist.txt.gz", "easyprivacy.txt.gz")
_MAX_BYTES = 50_000_000
_NETWORK_RULE = re.compile(r"^(\|\|?|@@|/)\S", re.MULTILINE)


class BlockList:
    """Filter lists in Adblock Plus syntax: the files at `paths`, or else the shipped ones."""

    def __init__(self, paths: tuple[str, ...] = (), setting: str = "BLOCK_LISTS") -> None:
        self._texts = [_read(Path(path), setting) for path in paths]

    def matches(self, url: str, page_url: str, kind: str) -> bool:
        """Whether to block a request. `kind` is an Adblock resource type, such as `script`."""
        return self._engine.check_network_urls(url, page_url, kind).matched

    @functools.cached_property
    def _engine(self) -> adblock.Engine:
        """Built lazily: it takes 0.2 s, and pages without third-party requests never need it."""
        return _engine_of(self._texts) if self._texts else _shipped_engine()


@functools.cache
def _shipped_engine() -> adblock.Engine:
    packed = (files(__name__).joinpath(name).read_bytes() for name in SHIPPED)
    return _engine_of([gzip.decompress(content).decode() for content in packed])


def _engine_of(texts: list[str]) -> adblock.Engine:
    rules = adblock.FilterSet()
    for text in texts:
        rules.add_filter_list(text, rule_types="networkonly")
    return adblock.Engine(rules, optimize=False)


def _read(path: Path, setting: str) -> str:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{setting}: {path} is over {_MAX_BYTES // 10**6} MB.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{setting}: cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{setting}: {path} is not plain text in UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{setting}: {path} is not plain text in UTF-8.")
    if not _NETWORK_RULE.search(text):
        raise InputError(f"{setting}: {path} has no rule such as ||example.com^ (Adblock syntax).")
    return text
