"""Pages in bare tabs, behind the address guard but without a crawl around them."""

import asyncio
import contextlib
import os
import sys
from collections.abc import Callable, Coroutine
from typing import Any

from benchmarks.workload import Workload
from pagetruth.archives.reading.archive import Archive
from pagetruth.archives.reading.offline import NoConnector
from pagetruth.browser.archive.archiving import archiving
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.process.chromium import find_chromium
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import launch_options
from pagetruth.browser.process.provider import Provider, ProviderConfig
from pagetruth.browser.tab.tab import Tab, TabKey, open_tab
from pagetruth.net.addresses import Policy
from pagetruth.net.connector import Connector
from pagetruth.net.failures import AttemptError
from pagetruth.net.politeness.opt_out import AGENT
from pagetruth.net.urls import parse_url
from pagetruth.records.viewports import viewport_named

_PAGE_SECONDS = 180
_PAGE_BYTES = 2 << 30


async def for_each_page(
    workload: Workload,
    work: Callable[[Tab, str], Coroutine[Any, Any, None]],
    at_once: int,
    viewport: str = "desktop",
) -> None:
    """`work` is given a fresh tab and the URL to open in it."""
    archive = Archive(workload.archive) if workload.archive else None
    connector, places = NoConnector() if archive else Connector(), asyncio.Semaphore(at_once)
    chromium = find_chromium(os.environ.get("PAGETRUTH_CHROMIUM_PATH", ""))
    launch = ProviderConfig(launch_options(chromium, {}, sandbox=os.geteuid() != 0))

    async def visit(url: str) -> None:
        key = TabKey(viewport_named(viewport), Policy.trusting((), parse_url(url)))
        try:
            async with (
                places,
                asyncio.timeout(_PAGE_SECONDS),
                open_tab(browser.devtools, connector, key, AGENT) as tab,
                archiving(tab, url, archive, False, None),
            ):
                await tab.unless_lost(work(tab, url))
        except (AttemptError, DevToolsError, TimeoutError) as error:
            print(f"{url} failed: {error or 'out of time'}", file=sys.stderr)

    async with contextlib.AsyncExitStack() as stack:
        browser = await Instance(Provider, launch, _PAGE_BYTES).start()
        stack.push_async_callback(browser.close)
        await asyncio.gather(*map(visit, workload.urls))
