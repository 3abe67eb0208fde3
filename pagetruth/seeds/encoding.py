"""Guessing a text file's encoding."""

import codecs
import re

# Without Windows-1250 and 1254, for which short lists in Windows-1252 are often taken.
_CANDIDATES = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_SAMPLE_BYTES = 65_536
_CONTEXT = 4  # bytes on either side
_STRAY_ZEROS = 3
# A single NUL, BEL, SUB or ESC would make a short sample look binary.
_WITHOUT_CONTROLS = bytes.maketrans(b"\0\x07\x1a\x1b", b"    ")

OR_WINDOWS_1252 = "or-windows-1252"
"""A UTF-8 error handler, for lists concatenated from UTF-8 and Windows-1252 files."""


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(OR_WINDOWS_1252, _as_windows_1252)


class EncodingSample:
    """A sample of a file's non-ASCII bytes, for detecting its encoding.

    They may come after a million rows, and diluted by ASCII they would be detected as Western.
    """

    def __init__(self, start: bytes) -> None:
        # UTF-16 and UTF-32 are detected by the spacing of NULs, which sampling would spoil.
        self._is_complete = start.rstrip(b"\0").count(0) > _STRAY_ZEROS
        self._bytes = bytearray(start if self._is_complete else b"")

    def add(self, chunk: bytes) -> None:
        if self._is_complete:
            return
        end = 0 if self._bytes[-1:].isascii() else _CONTEXT  # the rest of a cut character
        self._bytes += chunk[:end]
        for found in () if chunk.isascii() else _NOT_ASCII.finditer(chunk):
            start, end = max(end, found.start() - _CONTEXT), found.end() + _CONTEXT
            self._bytes += chunk[start:end].translate(_WITHOUT_CONTROLS)
            if len(self._bytes) > _SAMPLE_BYTES:
                self._is_complete = True
                return

    def encoding(self) -> str:
        import chardet  # slow to import

        found = chardet.detect(
            self._bytes,
            max_bytes=_SAMPLE_BYTES,
            include_encodings=_CANDIDATES,
            prefer_superset=True,
        )
        return (found["encoding"] or "utf-8").lower()
