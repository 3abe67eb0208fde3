"""Spreading work on many captures over the machine's cores."""

import contextlib
import ctypes
import gc
import itertools
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Protocol, TypeVar

from pagetruth.records.errors import PagetruthError

Item = TypeVar("Item")
Result = TypeVar("Result")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_MOST_HELD = 1000
"""Results that wait for a slow one before them."""


class Pool(Protocol):
    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The function, the items and the results must be picklable."""

    def close(self) -> None: ...


class ProcessPool:
    """Gives results in order. One worker, or one item, needs no other process."""

    def __init__(self, workers: int = 1) -> None:
        self._workers = workers
        self._processes: ProcessPoolExecutor | None = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        rest = iter(items)
        first = list(itertools.islice(rest, 2))
        if self._workers == 1 or len(first) < 2:
            yield from map(work, itertools.chain(first, rest))
            return
        processes, held, running = self._started(), deque[Future[Result]](), set[Future[Result]]()
        try:
            for item in itertools.chain(first, rest):
                held.append(processes.submit(work, item))
                running.add(held[-1])
                if len(running) >= 2 * self._workers:
                    running = wait(running, return_when=FIRST_COMPLETED).not_done
                while held and (held[0].done() or len(held) > _MOST_HELD):
                    yield held.popleft().result()
            while held:
                yield held.popleft().result()
        except BrokenProcessPool:
            raise PagetruthError(
                "A worker process died, perhaps for lack of memory. Try fewer --workers."
            ) from None

    def close(self) -> None:
        """Ends the workers at once, whatever they are doing."""
        if self._processes:
            self._alive.close()
            self._processes.shutdown(cancel_futures=True)
            self._watched.close()
            self._processes = None

    def _started(self) -> ProcessPoolExecutor:
        if not self._processes:
            context = multiprocessing.get_context("spawn")  # a fork would copy threads' locks
            self._watched, self._alive = context.Pipe(duplex=False)
            self._processes = ProcessPoolExecutor(
                self._workers, context, _start_worker, (self._watched,)
            )
        return self._processes


def tune_for_batches() -> None:
    """For a process that only reads captures, one after another."""
    gc.set_threshold(50_000)  # a record is tens of thousands of objects, with few cycles
    # Fresh memory is a third of the cost of decoding a screenshot, so glibc keeps what is freed.
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def _start_worker(parent: Connection) -> None:
    """The pipe closes even if the parent is killed, so no worker outlives its command."""

    def watch() -> None:
        parent.poll(None)
        os._exit(0)

    tune_for_batches()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
