import argparse
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.settings import Settings

from crawler.command import ProjectCommand
from crawler.run.exit_status import ExitStatus
from pagetruth.cli.export_options import add_export_options, export_options
from pagetruth.cli.workers import add_workers_option, pool_of
from pagetruth.export.options import Options
from pagetruth.records.errors import InputError
from pagetruth.store.uris import local_path, scheme_of

if TYPE_CHECKING:
    from pagetruth.store.pool import Pool


class Command(ProjectCommand):
    operands = ["format", "dir"]

    def short_desc(self) -> str:
        return (
            "Write a training set: coco, yolo, parquet, webdataset, grounding, chat, tasks, "
            "screenspot, rl or design2code; or wacz archives"
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_workers_option(parser)
        parser.add_argument(
            "--ray", metavar="ADDRESS", help="run on this Ray cluster, with the store and DIR in S3"
        )
        add_export_options(parser)

    def execute(self, settings: Settings, opts: argparse.Namespace) -> None:
        kind = opts.format.lower()
        options = export_options(kind, opts)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            if kind == "wacz":
                _write_archives(settings, options, opts)
            else:
                _write_dataset(settings, options, opts)
        except KeyboardInterrupt:
            after = "Nothing was exported." if kind == "wacz" else "The same command goes on."
            print(f"Interrupted. {after}", file=sys.stderr)
            self.exitcode = ExitStatus.INTERRUPTED


def _write_archives(settings: Settings, options: Options, opts: argparse.Namespace) -> None:
    from crawler.config.places import open_dataset
    from pagetruth.export.wacz import export_wacz

    if opts.workers or opts.ray:
        raise InputError(f"{'--ray' if opts.ray else '--workers'} is not for wacz.")
    target = local_path(opts.dir, "For wacz, DIR must be a folder")
    done = export_wacz(*open_dataset(settings), target, options)
    print(f"Wrote {done.pages:,} pages in {done.packages:,} packages to {target}.")
    if done.without_archive or done.damaged or done.incomplete:
        print(
            f"Left out: no archive {done.without_archive:,}, damaged {done.damaged:,}, "
            f"incomplete {done.incomplete:,}"
        )


def _write_dataset(settings: Settings, options: Options, opts: argparse.Namespace) -> None:
    from crawler.config.places import open_dataset
    from pagetruth.export.exporter import export
    from pagetruth.export.formats.conversations import closing_notes
    from pagetruth.export.formats.yolo import ultralytics_command
    from pagetruth.export.notes import empty_splits, privacy_warning, split_notes

    store, index = open_dataset(settings)
    pool = _ray_pool(opts, store.location) if opts.ray else pool_of(opts)
    summary = export(store, index, opts.dir, options, lambda: _launch_options(settings), pool)
    for name, split in summary.splits.items():
        rows = f", {summary.rows[name]:,} rows" if name in summary.rows else ""
        if tasks := summary.rows.get(f"trajectories {name}"):
            rows += f", {tasks:,} {'trajectory' if tasks == 1 else 'trajectories'}"
        sites = "1 site" if split.sites == 1 else f"{split.sites:,} sites"
        print(f"{name:<6} {split.images:>9,} images of {sites}{rows}")
    print(*split_notes(summary), sep="\n")
    for warning in empty_splits(summary):
        print(warning, file=sys.stderr)
    if summary.filtered:
        print("Left out:", ", ".join(f"{why} {n:,}" for why, n in summary.filtered.items()))
    if summary.signed_in:
        print(privacy_warning(summary))
    is_remote = scheme_of(opts.dir) == "s3"
    target = (
        Path(opts.dir.rstrip("/").rpartition("/")[2]) if is_remote else local_path(opts.dir, "")
    )
    if is_remote:
        print(f"To fetch it:\n  {shlex.join(['aws', 's3', 'sync', opts.dir, str(target)])}")
    if options.chat:
        for note in closing_notes(target, summary, options.chat):
            print(note)
    if options.format == "yolo":
        print(f"To train with Ultralytics:\n  {ultralytics_command(target, summary)}")
    print(f"Wrote {opts.dir if is_remote else target}. Look at its contact-sheet.png.")


def _ray_pool(opts: argparse.Namespace, store: str) -> "Pool":
    if opts.workers:
        raise InputError(
            "--workers is for one machine. With --ray, all the cluster's cores are used."
        )
    if {scheme_of(store), scheme_of(opts.dir)} != {"s3"}:
        raise InputError("--ray needs both STORE_URI and DIR in S3, where every node reaches them.")
    try:
        from pagetruth.export.ray_pool import RayPool
    except ImportError:
        raise InputError("--ray needs Ray Data: pip install '.[ray]'") from None
    return RayPool(opts.ray)


def _launch_options(settings: Settings) -> dict[str, Any]:
    from pagetruth.browser.process.chromium import find_chromium
    from pagetruth.browser.process.launch import launch_options
    from pagetruth.records.options.settings import SETTINGS

    given = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    chromium = given.get("executable_path") or find_chromium(settings["CHROMIUM_PATH"])
    sandbox = SETTINGS["CHROMIUM_SANDBOX"].read(settings)
    return launch_options(chromium, given, sandbox)
