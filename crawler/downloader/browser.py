"""The crawl's browser, started as scrapy-playwright's settings say."""

from typing import cast

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER
from scrapy_playwright.handler import Config as PlaywrightConfig

from crawler.config.settings import Config
from pagetruth.browser.process.launch import Launcher, launch_options


def crawl_launcher(settings: BaseSettings, chromium: str, config: Config) -> Launcher:
    """Its `config` is scrapy-playwright's."""
    provider = load_object(settings["PLAYWRIGHT_BROWSER_PROVIDER"] or DEFAULT_BROWSER_PROVIDER)
    playwright = PlaywrightConfig.from_settings(cast(Settings, settings))
    given = playwright.launch_options
    if config.user_agent:
        given = given | {"args": [f"--user-agent={config.user_agent}", *given.get("args", [])]}
    playwright.launch_options = launch_options(chromium, given, config.sandbox)
    return Launcher(playwright, config.memory_limit_mb, provider)
