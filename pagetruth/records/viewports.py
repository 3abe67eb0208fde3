import re

from pagetruth.records.errors import InputError
from pagetruth.records.record import Viewport

_NAMED = {
    "desktop": Viewport("desktop", 1280, 800, 1),
    "tablet": Viewport("tablet", 820, 1180, 2),
    "mobile": Viewport("mobile", 390, 844, 2),
}
_SMALLEST, _LARGEST = 200, 4096


def viewport_named(name: str, given_as: str = "-a viewports") -> Viewport:
    if name in _NAMED:
        return _NAMED[name]
    size = re.fullmatch(r"([0-9]{1,5})x([0-9]{1,5})", name)
    if not size or not all(_SMALLEST <= int(side) <= _LARGEST for side in size.groups()):
        raise InputError(
            f"{given_as} takes {', '.join(_NAMED)} or WIDTHxHEIGHT (each from {_SMALLEST} to "
            f"{_LARGEST}), not {name!r}"
        )
    width, height = map(int, size.groups())
    return Viewport(f"{width}x{height}", width, height, 1)


def is_handheld(viewport: Viewport) -> bool:
    return viewport.name in {"tablet", "mobile"}


def viewport_of(width: int, height: int, scale: float) -> Viewport:
    named = (v for v in _NAMED.values() if (v.width, v.height, v.scale) == (width, height, scale))
    return next(named, Viewport(f"{width}x{height}", width, height, scale))
