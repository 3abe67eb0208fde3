"""A crawl's settings, checked."""

import dataclasses
from dataclasses import dataclass, field

from scrapy.settings import BaseSettings

from pagetruth.browser.config import CaptureConfig, capture_config
from pagetruth.frontier import Politeness
from pagetruth.net.addresses import Network, parse_networks
from pagetruth.net.connector import Upstream
from pagetruth.records.options.base import parse
from pagetruth.records.options.settings import SETTINGS, CrawlSettings, HostSettings
from pagetruth.records.values import flag

_COMPACT_QUALITY = 75


@dataclass(frozen=True)
class Config:
    capture: CaptureConfig
    politeness: Politeness
    concurrency: int
    """0 leaves it to the throttle."""
    packs_records: bool
    retries: int
    follow_threshold: float | None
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
        """Time limit for a component: enough to load a page and wait out an outage."""
        return self.capture.deadline * 2 + self.patience

    @property
    def plain_agent(self) -> str:
        """For requests that no browser makes."""
        return self.user_agent or self.capture.agent


def is_given(settings: BaseSettings, name: str) -> bool:
    """Whether anyone has set it, as opposed to its having Scrapy's default."""
    return bool(settings.getpriority(name))


def read_config(settings: BaseSettings) -> Config:
    own = parse(CrawlSettings, settings)
    capture = dataclasses.replace(capture_config(**settings), records=own["archive"])
    if own["compact"] and capture.image_format == "png":
        quality = min(capture.quality, _COMPACT_QUALITY)
        capture = dataclasses.replace(capture, image_format="webp", quality=quality)
    deadline = SETTINGS["PAGE_DEADLINE"]
    if is_given(settings, "DOWNLOAD_TIMEOUT") and capture.deadline == deadline.default:
        timeout = dataclasses.replace(deadline, name="DOWNLOAD_TIMEOUT")
        capture = dataclasses.replace(capture, deadline=timeout.read(settings))
    return Config(
        packs_records=own["compact"],
        capture=capture,
        politeness=read_politeness(settings),
        concurrency=own["concurrent_requests"],
        retries=own["retry_times"] * flag("RETRY_ENABLED", settings.get("RETRY_ENABLED", 1)),
        follow_threshold=own.get("follow_threshold"),
        progress_interval=own["progress_interval"],
        patience=own["outage_patience"],
        memory_limit_mb=own["page_memory_limit"],
        sandbox=own["chromium_sandbox"],
        allowed_networks=parse_networks(own["allowed_networks"]),
        upstream=Upstream.parse(own["upstream_proxy"]) if own["upstream_proxy"] else None,
        yields_elements=own["element_items"],
        user_agent=own.get("user_agent") if is_given(settings, "USER_AGENT") else None,
    )


def read_politeness(settings: BaseSettings) -> Politeness:
    own = parse(HostSettings, settings)
    return Politeness(
        delay=own["download_delay"], pages_per_host=own["concurrent_requests_per_domain"]
    )
