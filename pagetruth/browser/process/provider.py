"""Starting Playwright without Scrapy, in the manner of scrapy-playwright's browser providers."""

import contextlib
from dataclasses import dataclass
from typing import Any, Protocol

from playwright.async_api import Browser, async_playwright


class LaunchConfig(Protocol):
    launch_options: dict[str, Any]


@dataclass
class ProviderConfig:
    launch_options: dict[str, Any]


class Provider:
    def __init__(self, config: ProviderConfig) -> None:
        self._config = config
        self._closing = contextlib.AsyncExitStack()

    async def start(self) -> None:
        self._playwright = await self._closing.enter_async_context(async_playwright())

    async def launch_browser(self) -> Browser:
        return await self._playwright.chromium.launch(**self._config.launch_options)

    async def close(self) -> None:
        await self._closing.aclose()
