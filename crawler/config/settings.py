"""A crawl's settings, checked."""

import dataclasses
from dataclasses import dataclass, field

from scrapy.settings import BaseSettings

from pagetruth.browser.config import DEFAULT_DEADLINE, CaptureConfig, capture_config
from pagetruth.frontier import Politeness
from pagetruth.net.addresses import Network, parse_networks
from pagetruth.net.connector import Upstream
from pagetruth.records.values import flag, number

_COMPACT_QUALITY = 75


@dataclass(frozen=True)
class Config:
    capture: CaptureConfig
    politeness: Politeness
    concurrency: int
    """0 leaves it to the throttle."""
    packs_records: bool
    retries: int
    follow_threshold: float
    progress_interval: float
    patience: float
    memory_limit_mb: int
    sandbox: bool
    allowed_networks: tuple[Network, ...]
    upstream: Upstream | None = field(repr=False)
    yields_elements: bool = False
    user_agent: str | None = None

    @property
    def seconds_per_component(self) -> float:
        """How long one may keep a page. It may have to load one, or to wait out an outage."""
        return self.capture.deadline * 2 + self.patience

    @property
    def plain_agent(self) -> str:
        """For requests that no browser makes."""
        return self.user_agent or self.capture.agent


def is_given(settings: BaseSettings, name: str) -> bool:
    """Whether anyone has set it, as opposed to its having Scrapy's default."""
    return bool(settings.getpriority(name))


def read_config(settings: BaseSettings) -> Config:
    def whole(name: str, least: int, most: int) -> int:
        return number(name, settings[name], int, least, most)

    def real(name: str, least: float, most: float) -> float:
        return number(name, settings[name], float, least, most)

    capture, is_compact = capture_config(**settings), flag("COMPACT", settings["COMPACT"])
    if is_compact and capture.image_format == "png":
        quality = min(capture.quality, _COMPACT_QUALITY)
        capture = dataclasses.replace(capture, image_format="webp", quality=quality)
    capture = dataclasses.replace(capture, records=flag("ARCHIVE", settings.get("ARCHIVE", 0)))
    if is_given(settings, "DOWNLOAD_TIMEOUT") and capture.deadline == DEFAULT_DEADLINE:
        capture = dataclasses.replace(capture, deadline=real("DOWNLOAD_TIMEOUT", 1, 3600))
    return Config(
        packs_records=is_compact,
        capture=capture,
        politeness=read_politeness(settings),
        concurrency=whole("CONCURRENT_REQUESTS", 0, 1000),
        retries=whole("RETRY_TIMES", 0, 100)
        * flag("RETRY_ENABLED", settings.get("RETRY_ENABLED", 1)),
        follow_threshold=real("FOLLOW_THRESHOLD", 0, float("inf")),
        progress_interval=real("PROGRESS_INTERVAL", 0.1, 86400),
        patience=real("OUTAGE_PATIENCE", 0, 86400),
        memory_limit_mb=whole("PAGE_MEMORY_LIMIT", 200, 1_000_000),
        sandbox=flag("CHROMIUM_SANDBOX", settings["CHROMIUM_SANDBOX"]),
        allowed_networks=parse_networks(settings["ALLOWED_NETWORKS"]),
        upstream=Upstream.parse(settings["UPSTREAM_PROXY"]) if settings["UPSTREAM_PROXY"] else None,
        yields_elements=flag("ELEMENT_ITEMS", settings.get("ELEMENT_ITEMS", 0)),
        user_agent=settings["USER_AGENT"] if is_given(settings, "USER_AGENT") else None,
    )


def read_politeness(settings: BaseSettings) -> Politeness:
    most = "CONCURRENT_REQUESTS_PER_DOMAIN"
    return Politeness(
        delay=number("DOWNLOAD_DELAY", settings["DOWNLOAD_DELAY"], float, 0, 3600),
        pages_per_host=number(most, settings[most], int, 1, 1000),
    )
