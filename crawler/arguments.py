"""The spider's `-a` arguments, checked."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from crawler.frontier import Plan
from crawler.seeds import SeedOptions
from crawler.urls import Address, BadUrlError, parse_address
from crawler.values import duration, flag, number
from crawler.viewports import viewport_named
from pagestore.errors import InputError

_SEED_OPTIONS = [field.name for field in dataclasses.fields(SeedOptions)]
NAMES = ["csv", "url", "depth", "pages_per_site", "viewports", *_SEED_OPTIONS]
NAMES += ["refresh", "max_pages", "max_time", "wait", "only_requested"]
_MOST = 1_000_000_000


@dataclass(frozen=True)
class Arguments:
    csv: str | None
    url: Address | None
    plan: Plan
    seed_options: SeedOptions
    refresh: float | None = None
    max_pages: int | None = None
    max_time: float | None = None
    waits: bool = False
    only_requested: bool = False
    parent: int | None = None
    """The process that started this one, and without which it stops."""
    is_helper: bool = False


def parse_arguments(given: Mapping[str, object]) -> Arguments:
    for name in given:
        if name not in NAMES and not name.startswith("_"):  # scrapyd adds _job
            raise InputError(f"There is no argument -a {name}. There are: {', '.join(NAMES)}")
    text = {name: str(value) for name, value in given.items()}
    names = text.get("viewports", "desktop").lower().split(",")
    times = {
        name: duration(f"-a {name}", text[name])
        for name in ("refresh", "max_time")
        if text.get(name, "never") != "never"
    }
    most = text.get("max_pages")
    return Arguments(
        csv=text.get("csv"),
        url=_address(text["url"]) if "url" in text else None,
        plan=Plan(
            max_depth=number("-a depth", text.get("depth", 2), int, 0, _MOST),
            pages_per_site=number(
                "-a pages_per_site", text.get("pages_per_site", 50), int, 0, _MOST
            ),
            viewports=tuple(dict.fromkeys(viewport_named(name.strip()).name for name in names)),
        ),
        seed_options=SeedOptions(**{name: text.get(name) or None for name in _SEED_OPTIONS}),
        refresh=times.get("refresh"),
        max_pages=None if most is None else number("-a max_pages", most, int, 1, _MOST),
        max_time=times.get("max_time"),
        waits=flag("-a wait", text.get("wait", False)),
        only_requested=flag("-a only_requested", text.get("only_requested", False)),
        parent=int(text["_parent"]) if "_parent" in text else None,
        is_helper="_helper" in text,
    )


def _address(text: str) -> Address:
    try:
        return parse_address(text.strip())
    except BadUrlError as error:
        raise InputError(f"The address given with -a url {error}") from None
