"""Opt-outs outside robots.txt: tdmrep.json, X-Robots-Tag and robots meta tags."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from pagetruth.net.failures import PageError
from pagetruth.net.politeness import site_text
from pagetruth.net.politeness.paths import PathPattern
from pagetruth.net.urls import PageUrl
from pagetruth.records.outcomes import Reason

AGENT = "Pagetruth"
_WITH_A_VALUE = {"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"}


class TdmRule(NamedTuple):
    """An entry of /.well-known/tdmrep.json."""

    location: PathPattern
    reserves: bool


def opted_out(how: str) -> PageError:
    return PageError(Reason.OPTED_OUT, f"by {how}; see RESPECT_OPT_OUT")


def parse_tdm_rules(content: bytes, content_type: str = "") -> list[TdmRule]:
    """Parse tdmrep.json, skipping invalid rules."""
    try:
        found = json.loads(site_text.decoded(content, content_type))
    except (ValueError, RecursionError):
        return []
    entries = found if isinstance(found, list) else [found]
    return [
        TdmRule(
            PathPattern(entry["location"]),
            str(entry["tdm-reservation"]).strip().lower() in {"1", "1.0", "true"},
        )
        for entry in entries
        if isinstance(entry, dict)
        and isinstance(entry.get("location"), str)
        and entry["location"]
        and entry.get("tdm-reservation") is not None
    ]


def is_reserved(rules: list[TdmRule], address: PageUrl) -> bool:
    """Whether mining rights are reserved. The first matching rule wins."""
    return next((rule.reserves for rule in rules if rule.location.matches(address)), False)


def directives(values: Iterable[str]) -> set[str]:
    """The directives in X-Robots-Tag headers and meta tags, except those for other crawlers."""
    found: set[str] = set()
    for value in values:
        is_for_us = True
        for part in value.lower().split(","):
            named = re.match(r"\s*([a-z][\w-]*)\s*:", part)
            if named and named[1] not in _WITH_A_VALUE:  # it holds until another crawler is named
                is_for_us = named[1] == AGENT.lower()
            if is_for_us:
                found.update(re.findall(r"[a-z]+", re.sub(r"max-[\w-]+\s*:\s*\S+", "", part)))
    return found
