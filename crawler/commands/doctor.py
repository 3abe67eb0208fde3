import argparse

from scrapy.settings import Settings

from crawler.command import ProjectCommand, in_own_words
from crawler.run.exit_status import ExitStatus


class Command(ProjectCommand):
    def short_desc(self) -> str:
        return "Try the browser, its sandbox, the fonts, the store and the scorer"

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.cli.doctor import Verdict, examine

        for finding in examine(settings):
            print(in_own_words(str(finding)), flush=True)
            if finding.verdict is Verdict.FAILED:
                self.exitcode = ExitStatus.FAILED
