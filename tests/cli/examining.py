"""Running `doctor`'s checks in this process."""

from scrapy.settings import Settings

from pagetruth.cli.doctor import examine


def settings_with(**given):
    settings = Settings()
    settings.setmodule("crawler.settings")
    settings.setdict(given)
    return settings


def said(lines):
    """Each subject's verdict and detail."""
    parts = (str(line).split(maxsplit=2) for line in lines)
    return {subject: f"{verdict} {detail}" for verdict, subject, detail in parts}


def without_browser(**given):
    return said(examine(settings_with(CHROMIUM_PATH="/no/chromium", **given)))
