import argparse

from scrapy.settings import Settings

from crawler.command import ProjectCommand


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Create the bucket and the table that STORE_URI and INDEX_URI name"

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import open_dataset

        for place in open_dataset(settings):
            created = place.provision()
            place.check()
            print(f"{'Created' if created else 'Found'} {place.location}")
