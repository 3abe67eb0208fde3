"""Running an export's jobs on Ray Data, which schedules them and repeats those of a lost node."""

import functools
import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import ray
import ray.data

from pagetruth.records.errors import InputError, PagetruthError
from pagetruth.records.version import __version__
from pagetruth.store.batch import batched
from pagetruth.store.pool import tune_for_batches

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AT_ONCE = 20_000
"""They are held in memory."""
_BLOCKS_PER_CORE = 16


class RayPool:
    """Gives results in any order."""

    def __init__(self, address: str) -> None:
        if "://" in address:
            raise InputError(
                "--ray takes `auto` or the head's HOST:PORT. Run it on a cluster node."
            )
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise InputError(f"Cannot join the Ray cluster at {address}: {error}") from None
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        attempt = functools.partial(_attempt, __version__, pickle.dumps(work))
        for some in batched(items, _ITEMS_AT_ONCE):
            blocks = min(len(some), _BLOCKS_PER_CORE * int(ray.cluster_resources().get("CPU", 1)))
            rows = [{"item": pickle.dumps(item)} for item in some]
            # A block is a run of rows, and the largest items come first, so they are dealt out.
            dealt = [row for start in range(blocks) for row in rows[start::blocks]]
            results = ray.data.from_items(dealt, override_num_blocks=blocks).map(attempt)
            try:
                for row in results.iter_rows():
                    if isinstance(result := pickle.loads(row["result"]), PagetruthError):
                        raise result
                    yield result
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise PagetruthError(f"A job failed on the Ray cluster: {cause}") from error

    def close(self) -> None:
        ray.shutdown()


def _attempt(version: str, work: bytes, row: dict[str, Any]) -> dict[str, bytes]:
    """An error for the user comes back as a result, without Ray's wrapping."""
    tune_for_batches()
    try:
        if version != __version__:
            raise InputError(f"A Ray node has Pagetruth {__version__}, and this one {version}.")
        result = pickle.loads(work)(pickle.loads(row["item"]))
    except PagetruthError as error:
        result = error
    return {"result": pickle.dumps(result)}
