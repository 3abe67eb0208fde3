"""Reading a dataset changes nothing in it, and needs no right to."""

import contextlib
import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys

import msgspec
import pytest

import pagetruth
from pagetruth.store.index import open_index
from tests.store.samples import released_store
from tests.support.web import ROOT

ROWS = 26
ADD_ROWS = """
import os, sys, msgspec
from pagetruth.store.index import open_index
index = open_index(sys.argv[1])
index.check()
row = next(index.pages()).row
for line in sys.stdin:
    index.put(msgspec.structs.replace(row, id=line.strip()))
    print(flush=True)
index.close() if sys.argv[2] == "close" else os._exit(0)
"""
COUNT = "import pagetruth, sys; print(len(list(pagetruth.open_dataset(sys.argv[1]).index.pages())))"


@pytest.fixture
def store(project):
    return released_store(project.folder)


def contents(store):
    files = (path for path in store.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def count(dataset):
    return len(list(dataset.index.pages()))


@contextlib.contextmanager
def writer(store, ending):
    """Another process, and a function that has it add a row."""

    def add(name):
        print(name, file=process.stdin, flush=True)
        process.stdout.readline()

    command = [sys.executable, "-c", ADD_ROWS, store / "index.sqlite", ending]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        yield add


def count_when_read_only(store):
    """On a mount, since root ignores permissions."""
    mounted = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && ! test -w "$0" && "$@"'
    unshare = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", mounted, store]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("no mount namespace can be made here")
    return int(subprocess.check_output([*unshare, sys.executable, "-c", COUNT, store], cwd=ROOT))


def test_the_commands_that_read_leave_an_old_store_as_it_is(project, store):
    before, out = contents(store), project.folder
    url = next(pagetruth.open_dataset(store).captures(viewport="desktop")).row.url
    for words in (
        ["pages"],
        ["status"],
        ["verify"],
        ["export", "coco", out / "set"],
        ["overlay", url, "-o", out / "overlay.png"],
        ["labels", "export", out / "labels.csv"],
    ):
        result = project.run(*words)
        assert result.returncode == 0, result.stderr
        assert contents(store) == before, words


@pytest.mark.parametrize("left", ["old", "closed", "log", "log alone"])
def test_it_is_read_whole_however_its_writer_left_it(store, left):
    if left != "old":
        with writer(store, "close" if left == "closed" else "die") as add:
            add("new-desktop")
    if left == "log alone":
        (store / "index.sqlite-shm").unlink()
    assert (store / "index.sqlite-wal").exists() == left.startswith("log")
    before, rows = contents(store), ROWS + (left != "old")

    with pagetruth.open_dataset(store) as dataset:
        assert count(dataset) == rows
    assert contents(store) == before
    assert count_when_read_only(store) == rows


def test_a_reader_follows_writers_that_come_and_go(store):
    with pagetruth.open_dataset(store) as dataset:
        assert count(dataset) == ROWS
        with writer(store, "close") as add:
            add("first-desktop")
        assert count(dataset) == ROWS + 1
        with writer(store, "close") as add:
            add("second-desktop")
        assert count(dataset) == ROWS + 2
        with writer(store, "close") as add:
            add("third-desktop")
            assert count(dataset) == ROWS + 3
            add("fourth-desktop")
            assert count(dataset) == ROWS + 4
            assert count_when_read_only(store) == ROWS + 4


def test_a_reader_does_not_bar_a_writer_in_its_own_process(store):
    with writer(store, "die") as add:
        add("first-desktop")
    with pagetruth.open_dataset(store) as dataset:
        row = next(dataset.index.pages()).row
        with contextlib.closing(open_index(str(store / "index.sqlite"))) as index:
            index.put(msgspec.structs.replace(row, id="second-desktop"))
            assert count(dataset) == ROWS + 2


def test_a_newer_format_is_refused(store):
    with contextlib.closing(sqlite3.connect(store / "index.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(pagetruth.StorageError, match="format 99"):
        list(pagetruth.open_dataset(store))
