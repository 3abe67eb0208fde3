import asyncio
import json
import signal
from types import SimpleNamespace

import pytest

from crawler.extensions.drop_folder import DropFolderWatcher
from pagetruth.records.errors import StorageError
from pagetruth.seeds import SeedOptions
from pagetruth.seeds.drop_folder import DropFolder
from pagetruth.store.files import open_store
from tests.seeds.files import NAN_WORKBOOK
from tests.support.throttling import front
from tests.support.waiting import wait_until


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_waiting_workers_take_in_each_list_once(project, site, other_site, request, kind):
    project.settings["ALLOWED_NETWORKS"] = "127.0.0.1/32"
    if kind == "s3":
        project.settings["STORE_URI"] = f"s3://{request.getfixturevalue('aws')}/crawl"
    store = open_store(str(project.settings["STORE_URI"]))
    store.provision()
    site["/"] = other_site["/"] = "Hello"
    escape = "\x1b[2J" if kind == "folder" else ""  # moto cannot list such a key

    def reports():
        return [json.loads(store.get(key)) for key in store.keys("meta/lists/")]

    with project.start_crawl(wait=True) as first, project.start_crawl(wait=True) as second:
        try:
            store.put("multi-site-csv/my sites.csv", f"{site.url()}\nftp://no\n".encode())
            store.put("multi-site-csv/bad.csv", b"%PDF-1.7")
            store.put(f"multi-site-csv/nan{escape}.xlsx", NAN_WORKBOOK)
            store.put("multi-site-csv/later.csv.part", other_site.url().encode())
            wait_until(lambda: len(reports()) == 3 and site.hits("/"))
        finally:
            for worker in (first, second):
                worker.send_signal(signal.SIGTERM)
        logs = first.stderr.read() + second.stderr.read()
    bad, good, nan = reports()
    assert nan["state"] == "refused"
    assert "NaN" in nan["error"]
    assert "\x1b" not in logs
    assert bad["state"] == "refused"
    assert "it is a PDF" in bad["error"]
    assert good["list"] == "my sites.csv"
    assert good["listed"] == 1
    assert good["rejected"] == 1
    assert logs.count("it is a PDF") == 1
    assert site.hits("/") == 1
    assert other_site.log == []
    assert "Traceback" not in logs


def test_a_list_whose_reader_was_killed_is_read_again_and_gets_no_trust(project, site):
    (folder := project.store / "multi-site-csv").mkdir(parents=True)
    (folder / "big.csv").write_text("\n".join(site.url(f"/{n}") for n in range(60_000)))

    def known():
        status = json.loads(project.run("status", "--json").stdout)
        return status["waiting"] + status["leased"] + status["done"]

    with project.start_crawl() as crawl:
        log = project.store / "frontier.sqlite-wal"
        wait_until(lambda: log.exists() and log.stat().st_size > 1_000_000)
        crawl.kill()
    assert 0 < known() < 60_000
    assert not list(project.store.glob("meta/lists/*"))
    with project.start_crawl() as crawl:
        wait_until(lambda: list(project.store.glob("meta/lists/*")))
        crawl.terminate()
        crawl.stderr.read()
    assert known() == 60_000
    assert {row["reason"] for row in project.rows()} == {"address_blocked"}
    assert site.log == []


def test_a_file_that_is_open_for_writing_is_left_alone(tmp_path):
    folder = DropFolder(open_store(str(tmp_path)))
    (tmp_path / "multi-site-csv").mkdir()
    with (tmp_path / "multi-site-csv" / "slow.csv").open("w") as file:
        print("a.test\nb.te", file=file, flush=True)
        assert folder.pending() == []
    (dropped,) = folder.pending()
    assert not folder.is_still(dropped)


def take_in(store, content, add=lambda batch: None):
    """One list through the watcher, with `add` in the frontier's place. Gives its report."""

    async def queue_batches(batches, plan, stats):
        for batch in batches:
            add(batch)
            stats.count_seeds(len(batch), [])
        return True

    folder, seeder = DropFolder(store), SimpleNamespace(queue_batches=queue_batches)
    arguments = SimpleNamespace(seed_options=SeedOptions(), plan=None)
    watcher = DropFolderWatcher(folder, seeder, None, SimpleNamespace(), None, arguments, "run")
    dropped = folder.find(folder.put(content))
    asyncio.run(watcher._take_in(dropped))
    return json.loads(store.get(dropped.report_key))


def test_the_report_names_a_guessed_encoding(tmp_path):
    report = take_in(open_store(str(tmp_path)), "пример.рф".encode("cp1251"))
    assert report["state"] == "queued"
    assert "windows-1251" in report["warning"]


def test_a_list_that_raises_anything_is_refused(tmp_path):
    report = take_in(open_store(str(tmp_path)), b"a.com", add=lambda batch: 1 / 0)
    assert report["state"] == "refused"
    assert "ZeroDivisionError" in report["error"]


def test_a_list_that_s3_withholds_is_refused_but_not_one_in_an_outage(
    aws, moto_endpoint, monkeypatch
):
    def refusal_of(request, body):
        return refusal if request.command == "GET" and "/multi-site-csv/" in request.path else None

    open_store(f"s3://{aws}").provision()
    with front(moto_endpoint, refusal_of) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        store = open_store(f"s3://{aws}")
        refusal = 409, "OperationAborted"
        with pytest.raises(StorageError, match="OperationAborted"):
            take_in(store, b"a.com")
        refusal = 403, "InvalidObjectState"
        assert "InvalidObjectState" in take_in(store, b"a.com")["error"]
