import argparse
import getpass
import sys
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from crawler.run.exit_status import ExitStatus
from pagetruth.records.errors import InputError
from pagetruth.records.values import choice


class Command(ProjectCommand):
    operands = ["action", "file"]

    def short_desc(self) -> str:
        return "Labels as CSV: labels export FILE, or labels import FILE"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--by", help="import: who edited rows, or wrote those without a name")

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from crawler.config.places import open_dataset, open_search_index
        from pagetruth.records.printable import printable
        from pagetruth.store.files.fetch import open_file
        from pagetruth.web.label_files import export_labels, import_labels

        action = choice("The action", opts.action, ("export", "import"))
        search_index = open_search_index(*open_dataset(settings), only_reads=action == "export")
        if action == "import":
            with open_file(opts.file, "labels file") as file:
                result = import_labels(file, search_index, opts.by or getpass.getuser())
            for problem in result.problems:
                print(problem, file=sys.stderr)
            print(f"Imported {result.labels:,} labels: {result.summary}.")
            self.exitcode = ExitStatus.BAD_INPUT if result.problems else ExitStatus.DONE
            return
        if opts.by:
            raise InputError("--by is for import. An export has everyone's labels.")
        content, count = export_labels(search_index)
        try:
            Path(opts.file).write_bytes(content)
        except OSError as error:
            raise InputError(f"Cannot write {opts.file}: {error.strerror}") from error
        print(f"Exported {count:,} labels to {printable(opts.file)}")
