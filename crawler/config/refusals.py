"""Finds settings that would have no effect, because they are mistyped or unsupported."""

import contextlib
import inspect
import sys
from collections.abc import Iterable

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from crawler import settings as defaults
from crawler.config.components import HANDLER, SCHEDULER, load_component, own_components
from crawler.environment import settings_in_environment
from pagetruth.records.errors import InputError
from pagetruth.records.values import near_miss

_OWN_BROWSER = "pages need a Chromium that the crawl starts itself"
_BROWSER_DECIDES = "the browser decides that"
_PAGES_AT_ONCE = "CONCURRENT_REQUESTS bounds the pages, and each has its own context"
_UNSUPPORTED = {
    "HTTPCACHE_ENABLED": "the store already keeps a page from being loaded twice",
    "DOWNLOAD_MAXSIZE": "a page may download 100 MB, with all its parts",
    "DOWNLOAD_BIND_ADDRESS": "set UPSTREAM_PROXY",
    "DEPTH_PRIORITY": "the frontier orders pages by score",
    "CONCURRENT_REQUESTS_PER_IP": "set CONCURRENT_REQUESTS_PER_DOMAIN",
    "ROBOTSTXT_PARSER": "robots.txt is read with Protego",
    "RETRY_HTTP_CODES": "pages are retried on 408, 429 and passing 5xx answers",
    "HTTPERROR_ALLOW_ALL": "an error page is never captured",
    "HTTPERROR_ALLOWED_CODES": "an error page is never captured",
    "TWISTED_REACTOR": "Playwright needs the asyncio reactor",
    "FORCE_CRAWLER_PROCESS": "the exit status needs the asyncio process",
    "TWISTED_REACTOR_ENABLED": "scrapy-playwright needs the reactor",
    **dict.fromkeys(
        [
            "REDIRECT_ENABLED",
            "REDIRECT_MAX_TIMES",
            "METAREFRESH_ENABLED",
            "COMPRESSION_ENABLED",
            "DOWNLOAD_TLS_MIN_VERSION",
            "DOWNLOAD_TLS_MAX_VERSION",
            "DOWNLOADER_CLIENT_TLS_CIPHERS",
        ],
        _BROWSER_DECIDES,
    ),
    **dict.fromkeys(
        [
            "PLAYWRIGHT_BROWSER_TYPE",
            "PLAYWRIGHT_CDP_URL",
            "PLAYWRIGHT_CDP_KWARGS",
            "PLAYWRIGHT_CONNECT_URL",
            "PLAYWRIGHT_CONNECT_KWARGS",
        ],
        _OWN_BROWSER,
    ),
    "PLAYWRIGHT_MAX_CONTEXTS": _PAGES_AT_ONCE,
    "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": _PAGES_AT_ONCE,
    "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": "set the request's headers in a middleware",
    "PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER": "the browser is always restarted",
    "PLAYWRIGHT_DOWNLOAD_TIMEOUT": "downloads are refused",
}
_NOT_FOR_PAGES = {
    "COOKIES_ENABLED": "the browser keeps a page's cookies until it is captured",
    "DOWNLOAD_VERIFY_CERTIFICATES": "the browser checks their certificates",
    "RETRY_EXCEPTIONS": "their outcome decides whether they are retried",
    "DOWNLOAD_WARNSIZE": _BROWSER_DECIDES,
    "DOWNLOAD_FAIL_ON_DATALOSS": _BROWSER_DECIDES,
    **dict.fromkeys(
        [
            "JOBDIR",
            "RETRY_PRIORITY_ADJUST",
            "SCHEDULER_DISK_QUEUE",
            "SCHEDULER_MEMORY_QUEUE",
            "SCHEDULER_PRIORITY_QUEUE",
        ],
        "the frontier keeps and orders them",
    ),
    **dict.fromkeys(
        ["DNS_RESOLVER", "DNS_TIMEOUT", "DNSCACHE_ENABLED", "TWISTED_DNS_RESOLVER"],
        "the address guard resolves their names",
    ),
    **dict.fromkeys(
        ["AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL", "AWS_REGION_NAME"],
        "their store takes it from boto3's own variables and files",
    ),
}
_AS_WE_DO = {"PLAYWRIGHT_BROWSER_TYPE": "chromium", "PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER": True}
_PLAYWRIGHT = [
    "ABORT_REQUEST",
    "BROWSER_PROVIDER",
    "CONTEXTS",
    "DEFAULT_NAVIGATION_TIMEOUT",
    "LAUNCH_OPTIONS",
]
_KNOWN = {
    *filter(str.isupper, dir(default_settings)),
    *defaults.declared_names,
    *_UNSUPPORTED,
    *(f"PLAYWRIGHT_{name}" for name in _PLAYWRIGHT),
}


def refuse_mistyped(settings: BaseSettings, spider: type | None = None) -> None:
    """A name that appears in the source of the user's spider or components is not a typo."""
    typed = [n for n in settings if settings.getpriority(n) == SETTINGS_PRIORITIES["cmdline"]]
    for name in (*typed, *settings_in_environment()):
        meant = name not in _KNOWN and near_miss(name, sorted(_KNOWN))
        if meant and not any(name in source for source in _sources(settings, spider)):
            raise InputError(f"There is no setting {name}. Did you mean {meant}?")


def mistyped_in_module(settings: BaseSettings, spider: type) -> dict[str, str]:
    """Likely typos and their corrections. Not refused, since the module may serve other spiders."""
    typos = {n: near_miss(n, defaults.declared_names) for n in settings if n not in _KNOWN}
    return {
        n: m for n, m in typos.items() if m and not any(n in s for s in _sources(settings, spider))
    }


def not_for_pages(settings: BaseSettings) -> dict[str, str]:
    """Settings that do not affect pages, and why. Feeds or other spiders may need them."""
    return {name: why for name, why in _NOT_FOR_PAGES.items() if _is_changed(settings, name)}


def refuse_unsupported(settings: BaseSettings) -> None:
    for name, reason in _UNSUPPORTED.items():
        if _is_changed(settings, name):
            raise InputError(f"{name} is not supported: {reason}.")
    if "proxy" in settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS"):
        raise InputError("proxy in PLAYWRIGHT_LAUNCH_OPTIONS is not supported: set UPSTREAM_PROXY.")
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    for name, given, ours in [
        ("SCHEDULER", settings["SCHEDULER"], SCHEDULER),
        *(
            ("DOWNLOAD_HANDLERS", handlers[scheme] or HANDLER, HANDLER)
            for scheme in ("http", "https")
        ),
    ]:
        if load_component(name, ours) not in getattr(load_component(name, given), "__mro__", ()):
            raise InputError(f"{name} is not supported, unless it names a subclass of {ours}.")


def _is_changed(settings: BaseSettings, name: str) -> bool:
    usual = _AS_WE_DO.get(name, vars(default_settings).get(name))
    return settings[name] is not None and _spelled(settings[name]) != _spelled(usual)


def _spelled(value: object) -> str:
    text = str(value or 0).lower()
    return {"false": "0", "true": "1", "none": "0"}.get(text, text)


def _sources(settings: BaseSettings, spider: type | None) -> Iterable[str]:
    readers = [*filter(None, [spider]), *own_components(settings)]
    owners = (owner for reader in readers for owner in getattr(reader, "__mro__", [reader]))
    for name in {owner.__module__ for owner in owners}:
        if name.partition(".")[0] not in {"builtins", "crawler", "pagetruth"}:
            with contextlib.suppress(OSError, TypeError, KeyError):
                yield inspect.getsource(sys.modules[name])
