import json
from collections import defaultdict

import pytest

from tests.support.project import Project

MINE = "tests.crawler.extending.mine"


class Extended(Project):
    """A project that can run the components of `mine.py` and `spiders.py`."""

    def __init__(self, folder):
        super().__init__(folder)
        self.environment["NOTES"] = str(folder / "notes.jsonl")
        self.settings["SPIDER_MODULES"] = f"crawler.spiders,{MINE},tests.crawler.extending.spiders"

    def notes(self):
        found, file = defaultdict(list), self.folder / "notes.jsonl"
        for kind, value in map(json.loads, file.read_text().splitlines() if file.exists() else []):
            found[kind].append(value)
        return found


@pytest.fixture
def project(tmp_path):
    return Extended(tmp_path)
