import argparse

from scrapy.settings import Settings

from crawler.command import ProjectCommand


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Serve the app for reviewing and labelling captures"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--host", default="127.0.0.1", help="any but a loopback address needs SERVE_TOKEN"
        )
        parser.add_argument("--port", type=int, default=8400)

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.web.server import serve

        serve(settings, opts.host, opts.port)
