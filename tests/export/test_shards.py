"""The same bytes however an export is divided, interrupted or stored. S3 is moto."""

import shutil
from collections import Counter

import pytest

from benchmarks.export_memory import made_up_capture
from pagetruth.export.exporter import export
from pagetruth.export.jobs import Job
from pagetruth.export.options import ChatOptions, Options
from pagetruth.export.output import opened_output
from pagetruth.records.errors import InputError
from pagetruth.store.files import FolderStore, open_store
from pagetruth.store.pool import ProcessPool
from tests.export.exporting import lines

COCO = Options(format="coco")
PARQUET = Options(format="parquet", shard_megabytes=0.01)
CHAT = Options(format="chat", chat=ChatOptions(model="qwen3-vl"))
RL = Options(format="rl", chat=ChatOptions(model="qwen3-vl"))


class Watched(ProcessPool):
    """Notes its work, and is interrupted once it has done `most` jobs."""

    def __init__(self, most=None):
        super().__init__()
        self.most, self.jobs, self.read = most, [], []

    def map(self, work, items):
        for item in items:
            if not isinstance(item, Job):
                self.read += [page.row.id for page in item]
            elif len(self.jobs) == self.most:
                raise KeyboardInterrupt
            else:
                self.jobs.append(item.name)
            yield work(item)


@pytest.fixture
def rows(dataset):
    return [dataset.add(number, f"{number // 2}.test") for number in range(24)]


@pytest.fixture
def run(dataset, tmp_path):
    """Exports, and gives the files."""

    def exported(name, options=COCO, pool=None):
        target = name if "://" in name else str(tmp_path / name)
        export(FolderStore(dataset.folder), dataset.index, target, options, pool=pool)
        files = open_store(target)
        return {key: files.get(key) for key in files.keys("") if key != "llamafactory.yaml"}

    return exported


def interrupt(run, name, options=COCO, after=4):
    with pytest.raises(KeyboardInterrupt):
        run(name, options, pool := Watched(after))
    return pool.jobs


@pytest.mark.parametrize("options", [PARQUET, CHAT], ids=lambda options: options.format)
def test_any_number_of_workers_gives_the_same_bytes(rows, run, options):
    assert run("two", options, ProcessPool(2)) == run("one", options)


@pytest.mark.parametrize(("options", "left"), [(COCO, 5), (PARQUET, 1)], ids=["shard", "pack"])
def test_an_interrupted_export_does_only_what_is_left(rows, run, options, left):
    whole = run("whole", options, first := Watched())
    done = interrupt(run, "resumed", options, len(first.jobs) - left)
    assert run("resumed", options, second := Watched()) == whole
    assert done + second.jobs == first.jobs


def test_what_was_deleted_meanwhile_is_not_in_a_resumed_export(dataset, rows, run, tmp_path):
    interrupt(run, "resumed")
    gone = min(tmp_path.glob("resumed/.*/files/images/*/*")).stem
    dataset.index.delete(gone)
    resumed = run("resumed")
    assert not any(gone in name for name in resumed)
    assert resumed == run("fresh")


def test_other_options_leave_nothing_of_the_interrupted_export(rows, run, tmp_path):
    interrupt(run, "changed")
    assert run("changed", PARQUET) == run("fresh", PARQUET)
    assert not (tmp_path / "changed" / "images").exists()


@pytest.mark.parametrize("options", [COCO, PARQUET, RL], ids=lambda options: options.format)
def test_s3_gets_the_same_bytes_after_an_interruption(rows, run, aws, options):
    bucket = open_store(target := f"s3://{aws}/set")
    bucket.provision()
    interrupt(run, target, options)
    assert not bucket.has("export.json")
    assert run(target, options) == run("local", options)
    with pytest.raises(InputError, match="is not empty"):
        run(target, options)


def test_a_second_export_to_one_folder_is_refused(rows, run, tmp_path):
    with opened_output(tmp_path / "busy"), pytest.raises(InputError, match="Another export"):
        run("busy")


def test_only_new_captures_are_read_for_their_signatures(dataset, rows, run):
    run("first")
    new, copy = dataset.add(30), dataset.add(31, seed=0)
    files = run("second", Options(format="coco", seed=1), pool := Watched())
    assert pool.read == [new.id, copy.id]
    assert copy.id.encode() in files["filtered.jsonl"]


def test_damage_since_the_last_export_lets_the_duplicate_in(
    dataset, rows, run, monkeypatch, tmp_path
):
    copy = dataset.add(30, rows[0].site, seed=0)
    run("first")
    (dataset.folder / rows[0].record).with_suffix(".png").write_bytes(b"cut")
    kept = run("kept")
    assert copy.id.encode() in kept["sources.jsonl"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    assert kept == run("fresh")


def test_a_cache_that_cannot_be_written_stops_no_export(rows, run, monkeypatch, tmp_path, capsys):
    usual = run("usual")
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert run("without") == usual
    assert "Signatures are not kept" in capsys.readouterr().err


def test_a_capped_site_is_read_only_until_its_cap_is_full(dataset, run, tmp_path):
    for number in range(40):
        dataset.add(number, "a.test", seed=None if number % 8 == 0 else 1)
        dataset.add(100 + number, "b.test")
    run("set", Options(format="coco", per_site=3, split_by="site"), pool := Watched())
    sites = Counter(source["site"] for source in lines(tmp_path / "set" / "sources.jsonl"))
    assert sites == {"a.test": 3, "b.test": 3}
    assert sum(int(name[:24], 16) >= 100 for name in pool.read) == 6


def test_a_large_site_is_divided_and_keeps_to_its_cap_on_rows(dataset, run, tmp_path):
    dataset.index.copy_in(made_up_capture(dataset.folder, n, "a.test") for n in range(102))
    chat = ChatOptions(model="pixels", rows_per_site=101, tasks=("point",))
    run("set", Options(format="chat", chat=chat, shares=(1, 0, 0)), pool := Watched())
    assert len(pool.jobs) == 2
    assert 90 <= len(lines(tmp_path / "set" / "train.jsonl")) <= 101


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["coco", "out", "--workers=0"], "--workers must be a whole number from 1"),
        (["coco", "out", "--ray=auto"], "--ray needs both STORE_URI and DIR in S3"),
        (["coco", "out", "--ray=auto", "--workers=2"], "--workers is for one machine"),
        (["coco", "gs://bucket/out"], "DIR must be a folder or s3://"),
        (["wacz", "out", "--workers=2"], "--workers is not for wacz"),
        (["wacz", "s3://bucket/out"], "For wacz, DIR must be a folder"),
    ],
)
def test_what_cannot_work_is_refused(rows, project, words, cause):
    done = project.run("export", *words)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("command", "said"), [("verify", "1 captures with"), ("rescore", "Scored 23")]
)
def test_verify_and_rescore_find_the_same_in_workers(dataset, rows, project, command, said):
    shutil.copy(
        dataset.folder / rows[20].record, (dataset.folder / rows[20].record).with_suffix(".png")
    )
    done = project.run(command, "--workers=2")
    assert said in done.stdout
    assert rows[20].url in done.stdout + done.stderr
