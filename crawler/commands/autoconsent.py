import argparse
import os

from scrapy.settings import Settings

from crawler.command import ProjectCommand


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Fetch the autoconsent add-on (MPL-2.0) into the store, for its crawls to use"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--registry",
            default=os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org"),
            help="the npm registry to fetch it from",
        )

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.browser.consent.addon import FOLDER, fetch_autoconsent
        from pagetruth.store.files import open_store

        store = open_store(settings["STORE_URI"])
        fetch_autoconsent(store, opts.registry)
        print(f"Saved {store.location}/{FOLDER}")
