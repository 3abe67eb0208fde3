"""Checking the values that users type."""

import math
from collections.abc import Collection
from typing import TypeVar

from pagestore.errors import InputError

Number = TypeVar("Number", int, float)


def number(
    name: str, value: object, kind: type[Number], least: float, most: float = math.inf
) -> Number:
    try:
        parsed = kind(str(value))
        if least <= parsed <= most and math.isfinite(parsed):
            return parsed
    except (ValueError, OverflowError):
        pass
    noun = "a whole number" if kind is int else "a number"
    bounds = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
    raise InputError(f"{name} must be {noun} {bounds}, not {value!r}")


def choice(name: str, value: object, options: Collection[str]) -> str:
    if str(value).lower() not in options:
        raise InputError(f"{name} must be one of {', '.join(options)}, not {value!r}")
    return str(value).lower()
