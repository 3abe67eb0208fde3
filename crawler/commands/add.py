import argparse
import sys
from pathlib import Path

from scrapy.settings import Settings

from crawler.command import ProjectCommand, in_own_words
from crawler.run.exit_status import ExitStatus
from pagetruth.records.errors import DamagedCaptureError, InputError
from pagetruth.records.printable import printable


class Command(ProjectCommand):
    operands = ["path"]

    def short_desc(self) -> str:
        return "Add shots that were saved from Python to the dataset"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. PATH is the folder given to `Shot.save`, or one record in it."

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        from pagetruth.reading import open_dataset
        from pagetruth.store.captures import load_whole_capture
        from pagetruth.store.files import FolderStore, MissingFileError
        from pagetruth.store.progress import with_progress
        from pagetruth.store.saved import saved_records
        from pagetruth.store.shot import Shot

        given = Path(opts.path).expanduser()
        paths = [given] if given.is_file() else saved_records(given)
        if not paths:
            raise InputError(f"{given} is not a saved shot's record, or a folder that has any.")
        places = str(settings["STORE_URI"]), str(settings["INDEX_URI"] or "")
        added = 0
        with open_dataset(*places, create=True) as dataset:
            for path in with_progress(paths, "Adding"):
                try:
                    folder = FolderStore(path.parent)
                    dataset.add(Shot(load_whole_capture(folder, f"./{path.name}")))
                    added += 1
                except (DamagedCaptureError, MissingFileError, InputError) as error:
                    print(printable(in_own_words(f"Skipped {path}: {error}")), file=sys.stderr)
                    self.exitcode = ExitStatus.FAILED
            print(f"{added:,} of {len(paths):,} shots are now in {dataset.store.location}.")
