"""The parts that the dom spider needs. Other spiders in the project get Scrapy's usual ones."""

from typing import Any

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from crawler import settings as defaults
from crawler.environment import PRIORITY, settings_in_environment
from pagetruth.records.errors import InputError

SCHEDULER = "crawler.run.scheduler.FrontierScheduler"
HANDLER = "crawler.downloader.handler.CaptureHandler"
_HANDLERS = {"http": HANDLER, "https": HANDLER} | dict.fromkeys(["data", "file", "ftp", "s3"])
_COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "crawler.middlewares.stored.StoredCaptureMiddleware": 60,
        "crawler.middlewares.fallback.HttpFallbackMiddleware": 80,
        "crawler.middlewares.politeness.PolitenessMiddleware": 100,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        # UPSTREAM_PROXY names the proxy.
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
        # Whoever makes the request sets the usual headers, unpacks, and follows refreshes.
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": None,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        "crawler.middlewares.callbacks.CallbackMiddleware": 10,
    },
    "ITEM_PIPELINES": {
        "crawler.pipelines.store.StorePipeline": 100,
        "crawler.pipelines.index.IndexPipeline": 200,
        "crawler.pipelines.score.ScorePipeline": 300,
        "crawler.pipelines.follow.FollowPipeline": 900,
    },
    "EXTENSIONS": {
        "crawler.assembly.Assembly": -1000,
        "crawler.extensions.progress.Progress": 100,
        "crawler.extensions.manifest.Manifest": 200,
        "crawler.extensions.heartbeat.Heartbeat": 300,
        "crawler.extensions.drop_folder.DropFolderWatcher": 400,
        "crawler.extensions.helpers.Helpers": 600,
        "crawler.feeds.exporter.StoreFeeds": 700,
        "scrapy.extensions.feedexport.FeedExporter": None,
        "scrapy.extensions.logstats.LogStats": None,
    },
}
_NOT_FOR_OTHER_PROJECTS = {"BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL"}


def install_components(settings: BaseSettings) -> None:
    """They join Scrapy's own in the _BASE settings, which a user's components never replace."""
    settings.set("SCHEDULER", SCHEDULER, "spider")
    settings.set("USER_AGENT", None, "default")
    everything: dict[str, dict[str, Any]] = {"DOWNLOAD_HANDLERS": _HANDLERS, **_COMPONENTS}
    for name, own in everything.items():
        settings.set(f"{name}_BASE", settings.getdict(f"{name}_BASE") | own, "spider")
    # A project may send all its spiders through scrapy-playwright's handler, which ours extends.
    handlers = settings.getdict("DOWNLOAD_HANDLERS")
    others = {s: h for s, h in handlers.items() if not str(h).startswith("scrapy_playwright.")}
    settings.set("DOWNLOAD_HANDLERS", others, settings.getpriority("DOWNLOAD_HANDLERS") or 0)


def install_defaults(settings: BaseSettings) -> None:
    """For a settings module that does not import ours."""
    for name in set(defaults.declared_names) - _NOT_FOR_OTHER_PROJECTS:
        settings.set(name, getattr(defaults, name), "command")
    settings.setdict(settings_in_environment(), PRIORITY)


def own_components(settings: BaseSettings) -> list[object]:
    """Those that the user has added. Raises InputError for one that cannot be loaded."""
    keys = ((name, key) for name in (*_COMPONENTS, "ADDONS") for key in settings.getdict(name))
    return [load_component(name, key) for name, key in keys]


def load_component(setting: str, key: str | type) -> object:
    try:
        return load_object(key)
    except (ImportError, NameError, ValueError) as error:
        raise InputError(f"{setting} names {key}, which cannot be loaded: {error}") from None
