import argparse

from scrapy.settings import Settings

from crawler.cli import ProjectCommand


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Find Chromium, and install it and its fonts if they are missing"

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.browser.process.chromium import ensure_chromium

        print(f"Using {ensure_chromium(settings['CHROMIUM_PATH'])}")
