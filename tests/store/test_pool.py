import contextlib
import operator
import os
import time

import pytest

from pagetruth.records.errors import PagetruthError
from pagetruth.store import progress
from pagetruth.store.pool import ProcessPool


def test_results_come_in_order_from_other_processes_and_a_dead_one_is_explained():
    with contextlib.closing(ProcessPool(2)) as pool:
        assert list(pool.map(abs, range(0, -50, -1))) == list(range(50))
        assert os.getpid() not in set(pool.map(operator.call, [os.getpid] * 3))
        with pytest.raises(PagetruthError, match="fewer --workers"):
            list(pool.map(os._exit, [1, 1]))


def test_one_worker_needs_no_process():
    assert set(ProcessPool(1).map(operator.call, [os.getpid] * 3)) == {os.getpid()}


def test_without_a_terminal_a_line_gives_the_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0)
    for _ in progress.with_progress(range(3), "Counting"):
        time.sleep(0.01)
    assert "Counting: 2 of 3, 0:00:" in capsys.readouterr().err
