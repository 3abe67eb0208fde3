"""Joining the walker's modules into one script, with no build step."""

import functools
import posixpath
import re
from importlib import resources

_IMPORT = re.compile(r'^import\s[^;]*?from "(\.[\w./-]+\.js)";$', re.MULTILINE)
_DATA_IMPORT = re.compile(r'^import (\w+) from "(\.[\w./-]+\.json)" with .*;$', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_FOR_READERS = re.compile(r"^ *(?:/\*\*(?s:.*?)\*/|//.*)?", re.MULTILINE)
"""Indentation, and the comments that start a line. They are half of what every page is sent."""
_DECLARATION = re.compile(r"^(?:async )?(?:function\*?|const|let|class) (\w+)", re.MULTILINE)


@functools.cache
def bundle(entry: str) -> str:
    """An expression whose value is the `calls` that the module `entry` exports."""
    modules: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in modules:
            source = _read(name)
            for path in _IMPORT.findall(source):
                include(_beside(name, path))
            modules[name] = _DATA_IMPORT.sub(
                lambda found: f"const {found[1]} = {_read(_beside(name, found[2]))};", source
            )

    include(f"browser/walker/{entry}")
    body = _EXPORT.sub("", _IMPORT.sub("", "\n".join(modules.values())))
    names = _DECLARATION.findall(body)
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"The walker's modules share one scope, but repeat {sorted(repeated)}")
    return f'(() => {{"use strict";\n{_FOR_READERS.sub("", body)}\nreturn calls;}})()'


def _read(name: str) -> str:
    return resources.files("pagetruth").joinpath(name).read_text("utf-8")


def _beside(module: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(module), path))
