"""The crawl's capturer, started as scrapy-playwright's settings say."""

import os
from typing import cast

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER
from scrapy_playwright.handler import Config as PlaywrightConfig

from crawler.config.settings import Config
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import launch_options


class BrowserStarter:
    def __init__(self, settings: BaseSettings, chromium: str, config: Config) -> None:
        self._provider = load_object(
            settings["PLAYWRIGHT_BROWSER_PROVIDER"] or DEFAULT_BROWSER_PROVIDER
        )
        self._config = config
        self.playwright = PlaywrightConfig.from_settings(cast(Settings, settings))
        given = self.playwright.launch_options
        if config.user_agent:
            given = given | {"args": [f"--user-agent={config.user_agent}", *given.get("args", [])]}
        self.playwright.launch_options = launch_options(
            chromium, given, config.sandbox and os.geteuid() != 0
        )

    def __call__(self) -> Instance:
        config = self._config
        return Instance(
            self._provider, self.playwright, config.memory_limit_mb << 20, config.capture.agent
        )
