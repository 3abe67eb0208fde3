"""Detecting crawler traps: endless links, as made by calendars and session ids."""

import re

from pagetruth.net.urls import PageUrl

LINKS_PER_PATTERN = 3
_CALENDAR = re.compile(
    r"calend|kalend|agenda|[?&/](date|day|week|month|year|[ymd]|ym|monat|jahr|mois|annee)[=/]\d"
    r"|(?<!\d)(19|20|21)\d\d[-/]?[01]\d(?!\d{3})",
    re.IGNORECASE,
)
_TOKEN_PARAMETER = re.compile(
    r"(?<=[?&;])(?!\w*id=)([\w-]+)=(?=[a-z_-]*\d)[\w-]{24,}", re.IGNORECASE
)
_MOST_REPEATS = 3


def endless_pattern(link: PageUrl) -> str | None:
    """The pattern that a trap link shares with its variants, or None. Each is capped."""
    pattern = _TOKEN_PARAMETER.sub(r"\1=*", link.rest)
    if _CALENDAR.search(pattern):
        pattern = re.sub(r"-?\d+", "#", pattern)
    folders = [part for part in link.rest.partition("?")[0].split("/") if part]
    if any(
        folders.count(folder) >= _MOST_REPEATS for folder in set(folders) if not folder.isdigit()
    ):
        pattern = "repeated folders"
    return None if pattern == link.rest else f"{link.site} {pattern}"
