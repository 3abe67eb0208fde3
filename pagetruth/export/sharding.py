"""Dividing the planned captures into shards, each of which is written without the others.

The shards do not depend on the number of workers. They end after captures that a hash chooses,
so one capture more or less changes one shard, and the others need not be written again.
"""

import itertools
import math
from collections.abc import Iterator

from pagetruth.export.contact_sheet import lot_of
from pagetruth.export.options import ASKING, Options
from pagetruth.export.plan import Assignment, Plan

_WANTED_SHARDS, _SIZES = 64, (2, 128)
_MOST_OF_A_SITE = 100
"""The captures among which the rows of a site are sampled together."""


def shards_of(plan: Plan, options: Options) -> Iterator[list[Assignment]]:
    size = 2 ** int(math.log2(min(max(plan.size() // _WANTED_SHARDS, _SIZES[0]), _SIZES[1])))
    alone, shard = ([each] for each in plan.assignments()), list[Assignment]()
    for run in _runs_of_sites(plan, options) if options.format in ASKING else alone:
        shard += run
        is_drawn = any(int.from_bytes(lot_of(each.page.row.id)) % size == 0 for each in run)
        if is_drawn or len(shard) >= 2 * size or len(run) >= _MOST_OF_A_SITE // 2:
            yield shard
            shard = []
    if shard:
        yield shard


def _runs_of_sites(plan: Plan, options: Options) -> Iterator[list[Assignment]]:
    """A large site is divided evenly, and so is its cap on rows."""
    cap, by_site = options.chat and options.chat.rows_per_site, plan.assignments(by_site=True)
    for site, own in itertools.groupby(by_site, lambda each: each.page.row.site):
        total = plan.size(site)
        runs = math.ceil(total / _MOST_OF_A_SITE)
        for start, end in itertools.pairwise(total * n // runs for n in range(runs + 1)):
            run = list(itertools.islice(own, end - start))  # noqa: B031
            for number, each in enumerate(run):
                each.captures_left = len(run) - number
                each.site_rows = cap * end // total - cap * start // total if cap else None
            yield run
