"""The settings, checked, and the places they name."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from scrapy.settings import BaseSettings

import pagestore
from crawler.frontier import Frontier, Politeness, open_frontier
from crawler.network.addresses import Network, parse_networks
from crawler.network.connector import Upstream
from crawler.values import choice, flag, number
from crawler.wishes import AGENT
from pagestore.errors import InputError
from pagestore.files import FileStore, FolderStore, open_store
from pagestore.index import Index, open_index
from pagestore.index.catalogue import Catalogue

_WEBP_MAX_SIDE = 16383
_COMPACT_QUALITY = 75


@dataclass(frozen=True)
class CaptureConfig:
    image_format: str
    quality: int
    max_height: int
    deadline: float
    declines_consent: bool
    respects_opt_out: bool = True
    agent: str = AGENT
    """The crawler's own part of the user agent."""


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


def read_config(settings: BaseSettings) -> Config:
    def whole(name: str, least: int, most: int) -> int:
        return number(name, settings[name], int, least, most)

    def real(name: str, least: float, most: float) -> float:
        return number(name, settings[name], float, least, most)

    image_format = str(settings["SCREENSHOT_FORMAT"]).lower().replace("jpg", "jpeg")
    is_compact, quality = flag("COMPACT", settings["COMPACT"]), whole("SCREENSHOT_QUALITY", 1, 100)
    if is_compact and image_format == "png":
        image_format, quality = "webp", min(quality, _COMPACT_QUALITY)
    return Config(
        packs_records=is_compact,
        capture=CaptureConfig(
            image_format=choice("SCREENSHOT_FORMAT", image_format, ("png", "jpeg", "webp")),
            quality=quality,
            max_height=whole("SCREENSHOT_MAX_HEIGHT", 200, _WEBP_MAX_SIDE),
            deadline=real("PAGE_DEADLINE", 1, 3600),
            declines_consent=choice("CONSENT", settings["CONSENT"], ("decline", "keep")) != "keep",
            respects_opt_out=flag("RESPECT_OPT_OUT", settings["RESPECT_OPT_OUT"]),
            agent=_agent(str(settings["CONTACT"] or "")),
        ),
        politeness=Politeness(
            delay=real("DOWNLOAD_DELAY", 0, 3600),
            pages_per_host=whole("CONCURRENT_REQUESTS_PER_DOMAIN", 1, 1000),
        ),
        concurrency=whole("CONCURRENT_REQUESTS", 0, 1000),
        retries=whole("RETRY_TIMES", 0, 100),
        follow_threshold=real("FOLLOW_THRESHOLD", 0, float("inf")),
        progress_interval=real("PROGRESS_INTERVAL", 0.1, 86400),
        patience=real("OUTAGE_PATIENCE", 0, 86400),
        memory_limit_mb=whole("PAGE_MEMORY_LIMIT", 200, 1_000_000),
        sandbox=flag("CHROMIUM_SANDBOX", settings["CHROMIUM_SANDBOX"]),
        allowed_networks=parse_networks(settings["ALLOWED_NETWORKS"]),
        upstream=Upstream.parse(settings["UPSTREAM_PROXY"]) if settings["UPSTREAM_PROXY"] else None,
    )


def _agent(contact: str) -> str:
    if not re.fullmatch(r"[ -'*-~]{0,200}", contact):
        raise InputError("CONTACT must be a URL or an e-mail address, in ASCII without brackets.")
    return f"{AGENT}/{pagestore.__version__}" + f" (+{contact})" * bool(contact)


def open_dataset(settings: BaseSettings) -> tuple[FileStore, Index]:
    store = open_store(str(settings["STORE_URI"]))
    return store, open_index(str(settings["INDEX_URI"] or _state_folder(store) / "index.sqlite"))


def open_catalogue(store: FileStore, index: Index) -> Catalogue:
    catalogue = Catalogue(index, _state_folder(store) / "index-copy.sqlite")
    catalogue.sync()
    return catalogue


def frontier_uri(settings: BaseSettings, store: FileStore) -> str:
    return str(settings["FRONTIER_URI"] or _state_folder(store) / "frontier.sqlite")


def frontier_of(settings: BaseSettings, store: FileStore) -> Frontier:
    return open_frontier(frontier_uri(settings, store), read_config(settings).politeness)


def _state_folder(store: FileStore) -> Path:
    if isinstance(store, FolderStore):
        return store.root
    readable = re.sub(r"\W+", "-", store.location)[:80]
    unique = hashlib.sha256(store.location.encode()).hexdigest()[:8]
    return platformdirs.user_state_path("pagetruth") / f"{readable}-{unique}"
