"""Extracting saved sites from git clones, as folders that can be served at any address."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from classifier.recipe.sources import Source

_HOST = re.compile(r"([a-z0-9-]+\.)+[a-z]{2,12}")
_UNUSED = re.compile(r"node_modules/|hts-cache/|\.(php|map|scss|zip|pdf|psd|mp4|webm|mov)$")
_TEXT = {".html", ".htm", ".css", ".js", ".json"}


def unpack(source: Source, clones: Path, folder: Path) -> None:
    """Extract a site: its own files at the top, and other hosts' in folders named after them."""
    clone = clones / source.repository.replace("/", "+") / "repo"
    if source.kind == "file":
        places = {source.path: "index.html"}
    else:
        listing = _git(clone, "ls-tree", "-r", "-z", "--name-only", source.commit)
        places = dict(_places(listing.decode(errors="replace").split("\0")[:-1], source.path))
    folders = {place.partition("/")[0] for place in places.values() if "/" in place}
    hosts = {host: f"/{host}" for host in folders if _HOST.fullmatch(host)}
    if own := source.host.removeprefix("www."):
        hosts |= {own: "", f"www.{own}": ""}

    for path, content in _contents(clone, source.commit, list(places)):
        file = folder / places[path]
        if file.is_dir() or any(parent.is_file() for parent in file.parents):
            continue  # on the web, a name can be both a page and a folder
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(_made_local(content, hosts) if file.suffix in _TEXT else content)


def _places(paths: list[str], top: str) -> Iterator[tuple[str, str]]:
    """Each file's destination. Site-saving tools put other hosts' folders next to the site's."""
    own = PurePosixPath(top)
    for name in paths:
        path = PurePosixPath(name)
        if _UNUSED.search(name) or not name.isprintable():
            continue
        if path.is_relative_to(own):
            yield name, str(path.relative_to(own))
        elif path.parent != own.parent and path.is_relative_to(own.parent):
            yield name, str(path.relative_to(own.parent))


def _made_local(content: bytes, hosts: dict[str, str]) -> bytes:
    def local(match: re.Match[bytes]) -> bytes:
        folder = hosts.get(match[1].decode())
        return match[0] if folder is None else f"{folder}/".encode()

    content = re.sub(rb"(?:https?:)?\\?/\\?/([\w.-]+)(?:\\?/)?", local, content)
    return re.sub(rb"""\sintegrity=["'][^"']*["']""", b"", content)


def _contents(clone: Path, commit: str, paths: list[str]) -> Iterator[tuple[str, bytes]]:
    """Each path's content, skipping the files that a partial clone lacks."""
    wanted = "".join(f"{commit}:{path}\n" for path in paths).encode()
    output, start = _git(clone, "cat-file", "--batch", given=wanted), 0
    for path in paths:
        end = output.index(b"\n", start)
        size, start = output[start:end].rpartition(b" ")[2], end + 1
        if size.isdigit():
            yield path, output[start : start + int(size)]
            start += int(size) + 1


def _git(clone: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
