"""Builds a Capturer and what goes with it, for a crawl, the library or a command."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from pagetruth.archives.reading.archive import Archive
from pagetruth.archives.reading.offline import ArchivedSiteFiles, NoConnector
from pagetruth.browser.capturer import Capturer
from pagetruth.browser.config import CaptureConfig
from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.process.instance import Instance
from pagetruth.browser.process.launch import Launcher, checks_certificates
from pagetruth.net.connector import Connector, Upstream
from pagetruth.net.politeness.site_files import SiteFiles


@dataclass(frozen=True)
class CaptureSetup:
    capturer: Capturer
    connector: Connector
    """Makes every connection, the browser's included."""
    site_files: SiteFiles | ArchivedSiteFiles


def build_capturer(
    config: CaptureConfig,
    launcher: Launcher,
    *,
    hosts_in_hand: Callable[[], list[str]] = lambda: [""],
    upstream: Upstream | None = None,
    archive: Archive | None = None,
    autoconsent: Autoconsent | None = None,
    user_agent: str | None = None,
) -> CaptureSetup:
    """The browser starts with the first capture. With an `archive`, no connection is made."""
    connector = NoConnector() if archive else Connector(upstream)
    new_browser = functools.partial(
        Instance, launcher.provider, launcher.config, launcher.memory_limit_mb << 20, config.agent
    )
    capturer = Capturer(config, connector, new_browser, hosts_in_hand, autoconsent, archive)
    if archive:
        return CaptureSetup(capturer, connector, ArchivedSiteFiles(archive))
    site_files = SiteFiles(
        connector,
        user_agent or config.agent,
        config.deadline,
        functools.partial(capturer.fetch, user_agent=user_agent),
        checks_certificates(launcher.config.launch_options),
    )
    return CaptureSetup(capturer, connector, site_files)
