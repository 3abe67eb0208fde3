"""Telling a service's address from a local path."""

import re
from pathlib import Path

from pagetruth.records.errors import InputError


def scheme_of(uri: str) -> str | None:
    match = re.match(r"([a-zA-Z][a-zA-Z0-9+]*)://", uri)
    return match[1].lower() if match else None


def local_path(uri: str, expected: str) -> Path:
    """The path that `uri` names. `expected` describes what is accepted, for the error."""
    if scheme_of(uri) or not uri.strip():
        shown = f"{scheme_of(uri)}://..." if uri.strip() else "empty"
        raise InputError(f"{expected}, not {shown}")
    return Path(uri).expanduser().absolute()
