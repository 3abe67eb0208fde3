import argparse

from scrapy.settings import Settings

from crawler.command import ProjectCommand


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Find Chromium, and install it and its fonts if they are missing"

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.browser.process.chromium import ensure_chromium

        print(f"Using {ensure_chromium(settings['CHROMIUM_PATH'])}")
