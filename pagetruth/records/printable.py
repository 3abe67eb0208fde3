"""Making a file's text safe to show in a terminal."""

import re

# Control characters, line separators, direction overrides, and a file name's undecodable bytes.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with control characters escaped as in Python."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_json(line: str) -> str:
    """The same JSON value, with control characters as JSON escapes."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
