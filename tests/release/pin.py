"""`python -m tests.release.pin CHECKOUT NAME` has a release write a store for the tests to open."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import redis

from tests.release.sites import VIEWPORTS, example_sites
from tests.support.project import Project
from tests.support.redis import Redis

HERE = Path(__file__).absolute().parent
_READERS = {"hash": "hgetall", "set": "smembers"}


def write_store(checkout, folder, urls):
    project = Project(folder)

    def run(*words, **options):
        return subprocess.check_output(project.command(*words, **options), cwd=checkout, text=True)

    crawl = {"csv": project.seeds(urls), "viewports": VIEWPORTS, "FOLLOW_THRESHOLD": 0.01}
    run("crawl", "dom", **crawl, max_pages=14, states="all", states_per_page=2, ARCHIVE=True)
    run("crawl", "dom", url=urls[0], depth=0, refresh="0s", max_pages=12, COMPACT=True)
    captured = [json.loads(line) for line in run("pages", "--outcome", "captured").splitlines()]
    verdicts = [f"{p['id']},{'unfit' if '.84.2' in p['url'] else 'fit'},model" for p in captured]
    (folder / "labels.csv").write_text("\n".join(["id,label,by", *verdicts]))
    run("labels", "import", folder / "labels.csv")
    run("train", "--only-mine")
    second = f"{captured[0]['id']},{'unfit' if verdicts[0].endswith(',fit,model') else 'fit'},other"
    (folder / "labels.csv").write_text(f"id,label,by\n{second}")
    run("labels", "import", folder / "labels.csv")
    run("labels", "export", project.store / "labels.csv")
    (project.store / "pages.jsonl").write_text(run("pages", "--all"))
    (project.store / "status.json").write_text(run("status", "--json"))

    as_text = {"decode_responses": True, "encoding": "latin-1"}  # finished URLs are packed bytes
    with Redis(folder) as server, redis.Redis(port=server.port, **as_text) as client:
        run("crawl", "dom", **crawl, max_pages=1, FRONTIER_URI=server.uri, STORE_URI=folder / "x")
        keys = {}
        for key in client.scan_iter():
            kind = client.type(key)
            read = _READERS.get(kind)
            value = getattr(client, read)(key) if read else dict(client.zscan_iter(key))
            keys[key] = [kind, value]
    (project.store / "redis.json").write_text(json.dumps(keys, default=sorted))
    return project.store


def main():
    checkout, name = Path(sys.argv[1]).absolute(), sys.argv[2]
    os.environ["PYTHONPATH"] = str(checkout)
    with tempfile.TemporaryDirectory() as folder, example_sites() as sites:
        store = write_store(checkout, Path(folder), [site.url() for site in sites])
        with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive:
            archive.add(store, "store")


if __name__ == "__main__":
    main()
