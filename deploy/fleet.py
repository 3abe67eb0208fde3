"""Deploy this checkout to every box and schedule it there, stop the boxes, or list them."""

import argparse
import hashlib
import io
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from crawler.command import report
from crawler.config.arguments import parse_arguments
from deploy.orders import ORDER, RECEIPTS, SOURCE, Order, Receipt, fleet_store, read_order
from pagetruth.records.errors import InputError, PagetruthError
from pagetruth.seeds import SeedList
from pagetruth.seeds.drop_folder import DropFolder
from pagetruth.store.files import FileStore
from pagetruth.store.files.fetch import open_file

_SWITCH_SECONDS = 90
_ROOT = Path(__file__).parents[1]
_SHIPPED = ["classifier", "crawler", "deploy", "pagetruth"]
_SHIPPED += ["README.md", "pyproject.toml", "scrapy.cfg", "setup.py"]


def deploy(store: FileStore, options: argparse.Namespace) -> None:
    if bad := [pair for pair in options.a + options.s if "=" not in pair]:
        raise InputError(f"-a and -s take NAME=VALUE, not {bad[0]!r}")
    arguments = dict(pair.split("=", 1) for pair in options.a)
    if secret := {"storage_state", "headers"} & arguments.keys():
        raise InputError(
            f"-a {min(secret)} is not supported for a fleet: its order is kept in the store."
        )
    checked = parse_arguments(arguments)
    if checked.url or checked.sitemaps:
        raise InputError("A fleet takes its URLs as a list: give -a csv=FILE.")
    seeds = None
    if checked.csv:
        with open_file(arguments.pop("csv"), "seed list") as file:
            seeds = file.read()
        SeedList(checked.csv, checked.seed_options, io.BytesIO(seeds))

    source = source_archive()
    name = f"{datetime.now(UTC):%Y%m%d%H%M%S}-{hashlib.sha256(source).hexdigest()[:8]}"
    order = Order(id=name, jobs=options.jobs, arguments=arguments, settings=options.s)
    store.put(order.egg_key, _egg(source))
    store.put(SOURCE, source)
    earlier = read_order(store)
    store.put(ORDER, msgspec.json.encode(order))
    if seeds:
        if earlier and earlier.jobs != 0 and earlier.arguments != arguments:
            print(f"Waiting {_SWITCH_SECONDS} s, so that the list gets the new arguments.")
            time.sleep(_SWITCH_SECONDS)
        print(f"Put the list in the drop folder as {DropFolder(store).put(seeds)}")
    print(f"Published {order.id}. Every box takes it up within a minute.")


def stop(store: FileStore, options: argparse.Namespace) -> None:
    if order := read_order(store):
        store.put(ORDER, msgspec.json.encode(msgspec.structs.replace(order, jobs=0)))
    print("Every box finishes its open pages and stops, within a minute.")


def boxes(store: FileStore, options: argparse.Namespace) -> None:
    for key in store.keys(RECEIPTS):
        seen = msgspec.json.decode(store.get(key), type=Receipt)
        print(f"{seen.box}  {seen.order}  {seen.jobs} jobs  seen {seen.time:%Y-%m-%d %H:%M} UTC")


def source_archive() -> bytes:
    def unless_cached(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if "__pycache__" in entry.name else entry

    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name in _SHIPPED:
            archive.add(_ROOT / name, name, filter=unless_cached)
    return content.getvalue()


def _egg(source: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "xzf", "-"], input=source, cwd=folder, check=True)
        command = [sys.executable, "-m", "scrapyd_client.deploy", "--build-egg", "built.egg"]
        if subprocess.run(command, cwd=folder, capture_output=True).returncode:
            raise PagetruthError("Cannot build the egg. Run `pip install -e '.[scrapyd]'` first.")
        return Path(folder, "built.egg").read_bytes()


def main() -> None:
    actions = {action.__name__: action for action in (deploy, stop, boxes)}
    parser = argparse.ArgumentParser("python -m deploy.fleet", description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("--store", help="by default PAGETRUTH_STORE_URI")
    parser.add_argument("--jobs", type=int, help="on each box; by default as many as fill it")
    for flag, kind in [("-a", "a spider argument"), ("-s", "a setting")]:
        parser.add_argument(flag, action="append", default=[], metavar="NAME=VALUE", help=kind)
    options = parser.parse_args()
    try:
        actions[options.action](fleet_store(options.store), options)
    except PagetruthError as error:
        sys.exit(report(error))


if __name__ == "__main__":
    main()
