"""Running the commands as a user would."""

import contextlib
import json
import os
import sys
from subprocess import PIPE

from crawler.commands.pages import line_of
from pagetruth.store.dataset import Dataset
from tests.support import forking
from tests.support.markers import refuse_if_unmarked
from tests.support.waiting import free_port


class Project:
    """Commands are forked from a process that has done the imports, unless they are `fresh`."""

    def __init__(self, folder):
        self.folder = folder
        self.store = folder / "store"
        self.settings = {"STORE_URI": self.store, "DOWNLOAD_DELAY": 0, "OUTAGE_PATIENCE": 1}
        self.environment = {}

    def command(self, *words, **options):
        """Upper-case options are settings, and the others are spider arguments."""
        flags = [
            part
            for name, value in (self.settings | options).items()
            for part in ("-s" if name.isupper() else "-a", f"{name}={value}")
        ]
        return [sys.executable, "-m", "scrapy", *map(str, words), *flags]

    def run(self, *words, fresh=False, **options):
        if words[0] in {"crawl", "runspider"}:
            refuse_if_unmarked("crawl")
        environment = os.environ | self.environment
        return forking.run(self.command(*words, **options), environment, fresh=fresh)

    def seeds(self, urls):
        path = self.folder / "sites.csv"
        path.with_suffix(".new").write_text("\n".join(["url", *urls]))
        path.with_suffix(".new").replace(path)  # another crawl may be reading it
        return path

    def crawl(self, *urls, spider="dom", flags=(), status=0, **options):
        seeds = {"csv": self.seeds(urls)} if urls else {}
        result = self.run("crawl", spider, *flags, **seeds, **options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def start_crawl(self, *urls, fresh=False, **options):
        seeds = {"csv": self.seeds(urls)} if urls else {}
        command = self.command("crawl", "dom", **seeds, **options)
        return forking.start(command, os.environ | self.environment, fresh=fresh, stderr=PIPE)

    @contextlib.contextmanager
    def serving(self, **settings):
        port = free_port()
        command = self.command("serve", "--port", port, **settings)
        with forking.start(command, os.environ | self.environment, stdout=PIPE) as server:
            try:
                assert "Serving" in server.stdout.readline()
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()

    def rows(self):
        """What `scrapy pages` prints. For a plain folder, a process of its own is spared."""
        if self.settings["STORE_URI"] == self.store and "INDEX_URI" not in self.settings:
            with Dataset.at(self.store) as dataset:
                return [json.loads(line_of(page)) for page in dataset.pages()]
        result = self.run("pages")
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def pages(self):
        rows = self.rows()
        by_url = {row["url"]: row for row in rows}
        assert len(by_url) == len(rows), "a URL has two rows"
        return by_url

    def pages_of(self, site):
        """By their paths."""
        found = self.pages().items()
        return {u.removeprefix(site.url("")): row for u, row in found if u.startswith(site.url())}

    def reasons_of(self, site):
        return {path: row["reason"] for path, row in self.pages_of(site).items()}

    def record(self, row):
        return json.loads((self.store / row["record"]).read_text())

    def record_paths(self):
        return sorted(self.store.glob("data/**/*.json"))

    def manifests(self):
        return [json.loads(path.read_text()) for path in sorted(self.store.glob("meta/*.json"))]
