"""The spider's `-a` arguments, checked."""

import dataclasses
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crawler.config.disposable import disposable_arguments
from pagetruth.frontier import Plan, Rules
from pagetruth.net.urls import BadUrlError, PageUrl, parse_url
from pagetruth.net.urls.scope import Scope
from pagetruth.net.visitor import Visitor
from pagetruth.records.errors import InputError
from pagetruth.records.options.arguments import (
    ARGUMENTS,
    RunArguments,
    ScopeArguments,
    SeedListArguments,
)
from pagetruth.records.options.base import declared, parse
from pagetruth.records.state_options import state_plan
from pagetruth.records.values import flag, suggestion
from pagetruth.records.viewports import viewport_named
from pagetruth.seeds import SeedOptions
from pagetruth.seeds.sitemaps import is_on_the_web
from pagetruth.store.files.fetch import open_file
from pagetruth.store.uris import scheme_of

_SWITCHES = {"true", "false", "1", "0"}
_MAX_HEADER_BYTES = 100_000
_INLINE_HEADERS = re.compile(r"\s*(\{|[\w-]+:(?!//))")


@dataclass(frozen=True)
class Arguments:
    csv: str | None
    url: PageUrl | None
    plan: Plan
    seed_options: SeedOptions
    refresh: float | None = None
    max_pages: int | None = None
    max_time: float | None = None
    waits: bool = False
    only_requested: bool = False
    parent: int | None = None
    """The parent process of a worker. The worker stops when it ends."""
    is_helper: bool = False
    visitor: Visitor = dataclasses.field(default_factory=Visitor)
    sitemaps: tuple[str, ...] = ()
    finds_sitemaps: bool = False
    """Whether the sitemaps of the listed sites are read too."""
    start_urls: tuple[PageUrl, ...] = ()
    is_disposable: bool = False
    reset: str | None = None

    @property
    def has_seeds(self) -> bool:
        return self.has_urls or bool(self.visitor.archive)

    @property
    def has_urls(self) -> bool:
        """Without any, a run from an archive takes all of its pages."""
        return bool(self.csv or self.url or self.sitemaps or self.start_urls)


def parse_arguments(given: Mapping[str, object]) -> Arguments:
    for name in given:
        if name not in ARGUMENTS and not name.startswith("_"):  # scrapyd adds _job
            raise InputError(f"There is no argument -a {name}. {suggestion(name, ARGUMENTS)}")
    text = {name: str(value) for name, value in given.items()}
    links, run = parse(ScopeArguments, given, "-a "), parse(RunArguments, given, "-a ")
    names = ",".join(_several(links["viewports"])).lower().split(",")
    sitemaps = [word for part in _several(given.get("sitemap", ())) for word in _places(part)]
    switch = (
        sitemaps.pop().lower()
        if len(sitemaps) == 1 and sitemaps[0].lower() in _SWITCHES
        else "false"
    )
    scope = Scope(
        allow=_patterns("allow", links.get("allow", ())),
        deny=_patterns("deny", links.get("deny", ())),
        domains=tuple(
            _address(d, "allowed_domains").hostname for d in _several(given.get("_domains", ()))
        ),
    )
    headers = given.get("headers")
    file = headers if isinstance(headers, str) and not _INLINE_HEADERS.match(headers) else None
    read = {"headers": _headers(headers), "headers_file": file}
    visitor = Visitor.from_options({**given, **read}, "-a ")
    if visitor.archive and (switch in {"true", "1"} or any(map(is_on_the_web, sitemaps))):
        raise InputError("-a sitemap needs the network, and a run with -a archive has none.")
    own = disposable_arguments(given)
    return Arguments(
        is_disposable=own["disposable"],
        reset=own.get("reset"),
        csv=text.get("csv"),
        url=_address(text["url"]) if "url" in text else None,
        plan=Plan(
            max_depth=links["depth"],
            pages_per_site=links["pages_per_site"],
            viewports=tuple(dict.fromkeys(viewport_named(name.strip()).name for name in names)),
            rules=Rules(scope),
            states=state_plan(given, "-a ", visitor.has_secrets, own["disposable"]),
        ),
        seed_options=SeedOptions(
            **{name: text.get(name) or None for name in declared(SeedListArguments)}
        ),
        refresh=run.get("refresh"),
        max_pages=run.get("max_pages"),
        max_time=run.get("max_time"),
        waits=run["wait"] or "_helper" in text,
        only_requested=run["only_requested"],
        parent=int(text["_parent"]) if "_parent" in text else None,
        is_helper="_helper" in text,
        visitor=visitor,
        sitemaps=tuple(sitemaps),
        finds_sitemaps=flag("-a sitemap", switch),
        start_urls=tuple(_address(u, "start_urls") for u in _several(given.get("_start_urls", ()))),
    )


def _address(text: str, source: str = "-a url") -> PageUrl:
    try:
        return parse_url(text.strip())
    except BadUrlError as error:
        raise InputError(f"The address given with {source} {error}") from None


def _several(value: object) -> list[str]:
    """A subclass may give a list where the command line gives one text."""
    values = value if isinstance(value, list | tuple | set) else [value]
    return [str(getattr(one, "pattern", one)) for one in values]


def _places(text: str) -> list[str]:
    return [
        place.strip() for place in re.split(r"[,\s]+(?=https?://|s3://)", text) if place.strip()
    ]


def _patterns(name: str, value: object) -> tuple[str, ...]:
    patterns = tuple(filter(None, _several(value)))
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(
                f"-a {name} takes a regular expression, and {pattern!r} is none: {error}"
            ) from None
    return patterns


def _headers(value: object) -> object:
    """From JSON or `Name: value` lines, given as they are or in a file."""
    if not isinstance(value, str) or not value.strip():
        return value
    try:
        if not _INLINE_HEADERS.match(value):
            if not (scheme_of(value) or Path(value).expanduser().exists()):
                raise ValueError  # it may be a mistyped header, which no message may repeat
            with open_file(value, "file of headers") as file:
                content = file.read(_MAX_HEADER_BYTES)
            named, value = value, content.decode(json.detect_encoding(content))
            if not value.strip():
                raise InputError(f"-a headers names an empty file: {named}")
        if value.lstrip().startswith(("{", "[")):
            return json.loads(value)
        pairs = (line.split(":", 1) for line in value.splitlines() if line.strip())
        return {name.strip(): text.strip() for name, text in pairs}
    except json.JSONDecodeError as error:
        raise InputError(f"-a headers has a mistake in its JSON: {error}") from None
    except (ValueError, OSError):
        raise InputError(
            """-a headers takes {"Name": "value"}, or Name: value, or a file that holds either."""
        ) from None
