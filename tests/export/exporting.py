"""Making exports, and reading them back."""

import json
import tarfile
from pathlib import Path

import msgspec

from benchmarks.export_memory import made_up_capture
from pagetruth.export.exporter import export
from pagetruth.export.options import ChatOptions, Options
from pagetruth.store.files import open_store
from pagetruth.store.index import open_index

# In parts, so that no scanner takes this file for a leak.
KEYS = [
    "sk_" + "live_51Hq7ZxKd93mPq",
    "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5q",
    "ghp" + "_Ab3dEf6hIj9kLm2nOp5qRs8tUv1wXy4zAb3d",
    "AKIA" + "Q7ZXKD93MPQ7ZXKD",
    "xoxb" + "-1234567890-abcDEF",
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmVk",
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEow\nIBAAKC\n-----END RSA PRIVATE KEY-----",
]


class MadeUpDataset:
    """A store of made-up captures, which needs no browser."""

    def __init__(self, project):
        self.folder, self.exports = project.store, 0
        self.index = open_index(str(self.folder / "index.sqlite"))

    def add(self, number, site=None, seed=None, **changes):
        page = made_up_capture(self.folder, number, site or f"{number}.test", seed)
        self.index.copy_in([msgspec.structs.replace(page, **changes)])
        return page.row

    def export(self, **options):
        """The splits of the captures that were kept, and the filters of the others, by number."""
        self.exports += 1
        target = self.folder.parent / f"export-{self.exports}"
        export(open_store(str(self.folder)), self.index, target, Options(format="coco", **options))
        return [
            {int(line["url"].rpartition("/")[2]): line[key] for line in lines(target / name)}
            for name, key in [("sources.jsonl", "split"), ("filtered.jsonl", "filter")]
        ]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def exported(dataset, folder, kind, index=None, **chosen):
    chosen |= {"chat": ChatOptions(model="pixels", rows_per_image=50)} if kind == "chat" else {}
    options = Options(format=kind, shares=(1, 0, 0), include_unfit=True, states=True, **chosen)
    export(dataset.store, index or dataset.index, folder, options)
    return folder


def contents(folder):
    """Each file, and each that is packed in one."""
    for path in filter(Path.is_file, folder.rglob("*")):
        if path.suffix == ".parquet":
            import pyarrow.parquet as pq

            for row in pq.read_table(path).to_pylist():
                yield row.pop("image")["bytes"]
                yield json.dumps(row).encode()
        elif path.suffix == ".tar":
            with tarfile.open(path) as archive:
                yield from (archive.extractfile(member).read() for member in archive)
        else:
            yield path.read_bytes()


def asked(dataset, folder, kind="chat", model="pixels", shares=(1, 0, 0), **chosen):
    """Exports a format that is made of questions, and returns its summary."""
    chat = ChatOptions(model=model, **chosen)
    options = Options(format=kind, shares=shares, include_unfit=True, chat=chat)
    return export(dataset.store, dataset.index, folder, options)
