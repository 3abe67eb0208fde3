"""Starting Chromium as a crawl does, and capturing pages that need no network."""

import asyncio
import dataclasses
import os
from typing import Any

from PIL import Image
from scrapy.settings import BaseSettings

from crawler.config.settings import Config, read_config
from pagetruth.browser.build import build_capturer
from pagetruth.browser.capturer import Visit
from pagetruth.browser.process.chromium import find_chromium, version_of
from pagetruth.browser.process.launch import Launcher, launch_options
from pagetruth.browser.tab.tab import TabKey
from pagetruth.cli.doctor.findings import Finding, Verdict, tried
from pagetruth.cli.doctor.fonts import SPECIMEN, try_fonts
from pagetruth.net.addresses import Policy
from pagetruth.net.failures import AttemptError
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import PagetruthError
from pagetruth.records.viewports import viewport_named
from pagetruth.store.captures import decode_image

_URL = "https://pagetruth.invalid/"
_WITHOUT_TEXT = '<div style="height:100px;background:teal"></div>'


def check_browser(settings: BaseSettings) -> list[Finding]:
    """The browser, its sandbox and the fonts."""
    config = read_config(settings)
    try:
        chromium = find_chromium(settings["CHROMIUM_PATH"])
        given = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        options = launch_options(chromium, given, config.sandbox)
        sandbox, specimen = _try_sandbox(config, options)
    except PagetruthError as error:
        skipped = [
            Finding(s, Verdict.SKIPPED, "It needs the browser.") for s in ("sandbox", "fonts")
        ]
        return [Finding("browser", Verdict.FAILED, str(error)), *skipped]
    program = str(options["executable_path"])
    browser = Finding("browser", Verdict.OK, f"{program} {version_of(program)}")
    return [browser, sandbox, tried("fonts", try_fonts, specimen)]


def _try_sandbox(config: Config, options: dict[str, Any]) -> tuple[Finding, Image.Image | None]:
    """The sandbox is to blame if the browser works only without it."""

    def draw(**changes: object) -> Image.Image | None:
        return asyncio.run(_draw_specimen(config, options | changes))

    if not options["chromium_sandbox"] or "--no-sandbox" in options["args"]:
        advice = (
            "Off, as always for root. Crawl as another user."
            if os.geteuid() == 0
            else "Turned off by CHROMIUM_SANDBOX or the launch options. Turn it on if it can start."
        )
        return Finding("sandbox", Verdict.WARNING, advice), draw()
    try:
        return Finding("sandbox", Verdict.OK, "On"), draw()
    except PagetruthError as error:
        return Finding("sandbox", Verdict.FAILED, str(error)), draw(chromium_sandbox=False)


async def _draw_specimen(config: Config, options: dict[str, Any]) -> Image.Image | None:
    """None if only a page without text can be captured."""
    lossless = dataclasses.replace(config.capture, image_format="png", max_height=800)
    capturer = build_capturer(lossless, Launcher.plain(options, config.memory_limit_mb)).capturer
    key = TabKey(viewport_named("desktop"), Policy.trusting((), parse_url(_URL)), None, None)

    async def screenshot(html: str) -> Image.Image:
        captured = await capturer.capture(Visit(url=_URL, name="doctor", key=key, html=html))
        return decode_image(captured.capture.screenshot)

    try:
        try:
            return await screenshot(SPECIMEN)
        except AttemptError:
            await screenshot(_WITHOUT_TEXT)
            return None
    except AttemptError as error:
        raise PagetruthError(
            f"Chromium starts, but cannot capture a page ({error}). Repair it, or name another "
            "with CHROMIUM_PATH."
        ) from error
    finally:
        await capturer.close()
