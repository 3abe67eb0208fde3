"""Content-Signal and Content-Usage: whether a site lets its content be used for training."""

import re
from typing import NamedTuple

from pagetruth.net.politeness.paths import PathPattern
from pagetruth.net.urls import PageUrl

FIELDS = ("content-signal", "content-usage")
# Most specific first. Drafts of Content-Usage have had several names for the broadest category.
_USES = (("ai-train", "train-ai", "train-genai"), ("bots", "tdm", "all"))
_PREFERENCE = re.compile(r"([a-z-]+)\s*=\s*(y|n)(?:es|o)?\b")
_PATH = re.compile(r"([/*].*?) (?=[A-Za-z-]+\s*=)")


class Signal(NamedTuple):
    path: PathPattern
    forbids: bool


def forbids_training(preferences: str) -> bool | None:
    """Whether these preferences forbid training, or None if they do not say."""
    said = _PREFERENCE.findall(preferences.lower())
    for uses in _USES:
        if answers := [answer for use, answer in said if use in uses]:
            return "n" in answers
    return None


def parse_signals(robots_txt: str, name: str) -> list[Signal]:
    """The signals in robots.txt groups that name this crawler, or else in the `*` group."""
    by_agent: dict[str, list[Signal]] = {}
    agents, is_in_rules = ["*"], True
    for line in robots_txt.splitlines():
        field, colon, value = (part.strip() for part in line.partition("#")[0].partition(":"))
        if field.lower() == "user-agent":
            agents = [*([] if is_in_rules else agents), value.partition("/")[0].lower()]
        elif field.lower() in FIELDS and (signal := _signal(" ".join(value.split()))):
            for agent in agents:
                by_agent.setdefault(agent, []).append(signal)
        is_in_rules = field.lower() != "user-agent" if colon else is_in_rules
    return by_agent.get(name.lower()) or by_agent.get("*", [])


def is_forbidden(signals: list[Signal], page: PageUrl) -> bool:
    """Whether training is forbidden. The longest matching path wins; a tie forbids."""
    matching = ((s.path.length, s.forbids) for s in signals if s.path.matches(page))
    return max(matching, default=(0, False))[1]


def _signal(value: str) -> Signal | None:
    path = _PATH.match(value)
    forbids = forbids_training(value.removeprefix(path[1]) if path else value)
    return None if forbids is None else Signal(PathPattern(path[1] if path else "/"), forbids)
