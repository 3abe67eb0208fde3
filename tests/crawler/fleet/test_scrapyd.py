"""A real scrapyd, with the configuration that deploy/ ships."""

import contextlib
import os
import subprocess
import sys
import zipfile

import pytest
import requests

from deploy.fleet import source_archive
from deploy.follow import Scrapyd
from tests.support import forking
from tests.support.waiting import free_port, is_listening, wait_until
from tests.support.web import ROOT, Answer, rich_page

PIPELINE = """
class Pipeline:
    def process_item(self, item, spider):
        with open(spider.settings["SEEN"], "a") as file:
            print(item.row.url, file=file)
        return item
"""


@contextlib.contextmanager
def daemon(folder):
    port, text = free_port(), (ROOT / "deploy" / "scrapyd.conf").read_text()
    for mark, value in {"6800": port, "@PASSWORD@": "pw", "@CORES@": 2, "@STATE@": folder}.items():
        text = text.replace(mark, str(value))
    folder.mkdir()
    (folder / "scrapyd.conf").write_text(text)
    command = [sys.executable, "-m", "scrapyd", "--pidfile="]
    # A checkout on that path would hide the egg.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield Scrapyd(folder / "scrapyd.conf"), f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


@pytest.fixture
def checkout(tmp_path):
    (folder := tmp_path / "checkout").mkdir()
    subprocess.run(["tar", "xzf", "-"], input=source_archive(), cwd=folder, check=True)
    return folder


def python(*words, **options):
    done = forking.run([sys.executable, "-m", *words], os.environ, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_deploy_schedule_cancel_and_resume(project, site, checkout, tmp_path):
    site.answers |= {f"/{n}": Answer(rich_page(), delay=0.5) for n in range(5)}
    urls = [site.url(f"/{n}") for n in range(5)]
    settings = [f"{name}={value}" for name, value in project.settings.items()]
    job = {"spider": "dom", "csv": project.seeds(urls), "viewports": "800x600"}
    (checkout / "crawler" / "mine.py").write_text(PIPELINE)
    settings += ['ITEM_PIPELINES={"crawler.mine.Pipeline": 500}', f"SEEN={tmp_path / 'seen'}"]
    with daemon(tmp_path / "box") as (scrapyd, origin):
        assert requests.get(f"{origin}listprojects.json").status_code == 401
        with (checkout / "scrapy.cfg").open("a") as file:
            file.write(f"[deploy:box]\nurl = {origin}\nusername = pagetruth\npassword = pw\n")
        assert '"spiders": 1' in python("scrapyd_client.deploy", "box", cwd=checkout, fresh=True)
        (egg,) = (tmp_path / "box").glob("eggs/pagetruth/*.egg")
        assert "classifier/shipped/model.json" in zipfile.ZipFile(egg).namelist()

        scrapyd.post("schedule", setting=[*settings, "CONCURRENT_REQUESTS=1"], **job)
        wait_until(lambda: site.hits("/0"))
        scrapyd.cancel(scrapyd.jobs())
        assert [manifest["end"] for manifest in project.manifests()] == ["shutdown"]
        assert 0 < len(project.rows()) < 5
        scrapyd.post("schedule", setting=[*settings, "PROCESSES=2"], **job)
        wait_until(lambda: "finished" in [m["end"] for m in project.manifests()])
        wait_until(lambda: not scrapyd.jobs())
    assert sorted((tmp_path / "seen").read_text().split()) == urls
    assert {(row["viewport"], row["outcome"]) for row in project.rows()} == {
        ("800x600", "captured")
    }
    assert [site.hits(f"/{n}") for n in range(5)] == [1] * 5
    assert all(row["score"] is not None for row in project.rows())


def test_a_new_box_follows_the_order_and_stops_when_told(project, site, tmp_path, monkeypatch):
    site["/"] = rich_page("/next")
    monkeypatch.setenv("PAGETRUTH_STORE_URI", str(project.store))
    order = ["-a", f"csv={project.seeds([site.url()])}", "-a", "depth=0", "--jobs", "1"]
    python("deploy.fleet", "deploy", *order, "-s", "ALLOWED_NETWORKS=127.0.0.1/32")
    follow = ["deploy.follow", "--scrapyd", tmp_path / "box" / "scrapyd.conf"]
    with daemon(tmp_path / "box") as (scrapyd, _):
        python(*follow)
        wait_until(project.record_paths)
        jobs = scrapyd.jobs()
        python(*follow)
        assert len(jobs) == 1
        assert scrapyd.jobs() == jobs
        assert "1 jobs" in python("deploy.fleet", "boxes")
        python("deploy.fleet", "stop")
        python(*follow)
        assert scrapyd.jobs() == []
    assert [(row["url"], row["fit"]) for row in project.rows()] == [(site.url(), True)]


def test_an_installed_copy_may_not_hide_the_egg(project, tmp_path, monkeypatch):
    zipfile.ZipFile(tmp_path / "pagetruth.egg", "w").close()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "pagetruth.egg"))
    monkeypatch.setenv("SCRAPY_PROJECT", "default")
    assert "hides the deployed egg" in project.crawl(status=2).stderr
