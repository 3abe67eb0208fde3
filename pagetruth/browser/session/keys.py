"""Keys of a US keyboard, by Playwright's names, as DevTools describes them."""

import string
from typing import NamedTuple

from pagetruth.records.errors import InputError

MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
"""Their bits in DevTools' `modifiers`."""
_NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "Insert": 45,
    "Delete": 46,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Shift": 16,
    "Control": 17,
    "Alt": 18,
    "Meta": 91,
    **{f"F{n}": 111 + n for n in range(1, 13)},
}
_ALIASES = {"Space": " ", "\n": "Enter", "\r": "Enter"}


class Key(NamedTuple):
    key: str
    code: str
    key_code: int
    text: str = ""


def key_named(name: str) -> Key:
    """A name such as `Enter`, or one character."""
    name = _ALIASES.get(name, name)
    if name in _NAMED:
        code = f"{name}Left" if name in MODIFIERS else name
        return Key(name, code, _NAMED[name], "\r" if name == "Enter" else "")
    if len(name) != 1:
        raise InputError(f"There is no key {name!r}. Use one character, or a name such as Enter.")
    if name in string.ascii_letters + string.digits:
        code = f"Digit{name}" if name.isdigit() else f"Key{name.upper()}"
        return Key(name, code, ord(name.upper()), name)
    return Key(name, "Space", 32, name) if name == " " else Key(name, "", 0, name)
