"""Playwright's names of keys as PyAutoGUI's, which the agents' tools use."""

import re

_AFFIX = re.compile(r"^(?:Arrow|Key|Digit)|(?:(?<=Control)|(?<=Meta))(?:Left|Right)$")
_RENAMED = {
    "Control": "ctrl",
    "ControlOrMeta": "ctrl",
    "Meta": "command",
    "Escape": "esc",
    " ": "space",
    "\n": "enter",
    "NumpadEnter": "enter",
    "Backquote": "`",
    "Minus": "-",
    "Equal": "=",
    "BracketLeft": "[",
    "BracketRight": "]",
    "Backslash": "\\",
    "Semicolon": ";",
    "Quote": "'",
    "Comma": ",",
    "Period": ".",
    "Slash": "/",
}


def keys_of(shortcut: str) -> list[str]:
    """`Control+A` gives ctrl and a: in PyAutoGUI a capital would add Shift."""
    names = re.findall(r"(.[^+]*)\+?", shortcut, re.DOTALL)
    if len(shortcut) == 1 and shortcut not in _RENAMED:
        return names
    plain = (_AFFIX.sub("", name) for name in names)
    return [_RENAMED.get(name, name.lower()) for name in plain]
