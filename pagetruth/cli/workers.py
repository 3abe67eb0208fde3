"""The option `--workers`, of the commands that read every capture."""

import argparse
import math
from typing import TYPE_CHECKING

from pagetruth.records.values import number

if TYPE_CHECKING:
    from pagetruth.store.pool import Pool

_MOST = 1024


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", metavar="N", help="worker processes (default: one per core)")


def pool_of(opts: argparse.Namespace) -> "Pool":
    from pagetruth.browser.machine import cores
    from pagetruth.store.pool import ProcessPool, tune_for_batches

    tune_for_batches()
    if opts.workers is None:
        return ProcessPool(math.ceil(cores()))
    return ProcessPool(number("--workers", opts.workers, int, 1, _MOST))
