"""Checking the values that users type."""

import difflib
import math
import re
import zoneinfo
from collections.abc import Collection, Iterable
from typing import TypeVar

from pagetruth.records.errors import InputError

Number = TypeVar("Number", int, float)
_LEAST_LIKENESS = 0.8
_LOCALE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|[0-9]{3}))?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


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


def flag(name: str, value: object) -> bool:
    return choice(name, value, ("true", "false", "1", "0")) in {"true", "1"}


def duration(name: str, value: object) -> float:
    """In seconds."""
    found = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)([smhdw])", str(value).strip().lower())
    if not found:
        raise InputError(f"{name} must be a time such as 90s, 30m, 12h, 7d or 2w, not {value!r}")
    return float(found[1]) * _SECONDS[found[2]]


def locale(name: str, value: object) -> str:
    found = _LOCALE.fullmatch(str(value).strip().lower().replace("_", "-").removesuffix(".utf-8"))
    if not found:
        raise InputError(f"{name} must be like de, de-CH or zh-Hant-TW, not {value!r}")
    language, script, region = found.groups("")
    return "-".join(filter(None, [language, script.title(), region.upper()]))


def timezone(name: str, value: object) -> str:
    known = {
        zone.lower(): zone for zone in zoneinfo.available_timezones() - {"localtime", "Factory"}
    }
    if str(value).strip().lower() not in known:
        raise InputError(f"{name} must be like Europe/Berlin or UTC, not {value!r}")
    return known[str(value).strip().lower()]


def suggestion(name: str, known: Collection[str]) -> str:
    """What to say after refusing an unknown name."""
    meant = near_miss(name, known)
    return f"Did you mean {meant}?" if meant else f"There are: {', '.join(known)}"


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` may be a typo of. MY_LOG_FILE is no typo of LOG_FILE."""
    words = set(name.lower().split("_"))
    candidates = {k.lower(): k for k in known if not set(k.lower().split("_")) < words}
    close = difflib.get_close_matches(name.lower(), candidates, 1, _LEAST_LIKENESS)
    return candidates[close[0]] if close else None
