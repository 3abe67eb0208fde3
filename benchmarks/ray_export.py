"""Exports a store on a Ray cluster of two nodes, kills one, and compares with a local export.

It needs the `ray` extra, and SeaweedFS's `weed`, which stands in for S3.
"""

import argparse
import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.export_speed import digests_of
from benchmarks.support import s3_server, wait_until
from classifier.recipe.sites import seal_network
from pagetruth.store.batch import in_threads
from pagetruth.store.files import FolderStore, open_store

_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:8333",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_USAGE_STATS_ENABLED": "0",
}
_HEAD, _STORE, _TARGET = "127.0.0.2:6379", "s3://bench/store", "s3://bench/set"
_SHARDS_BEFORE_KILL = 4


def _kill_tree(root: psutil.Process) -> None:
    for process in [*root.children(recursive=True), root]:
        with contextlib.suppress(psutil.Error):
            process.kill()


def _node(stack: contextlib.ExitStack, *words: str) -> psutil.Process:
    command = [
        str(Path(sys.executable).with_name("ray")),
        "start",
        "--block",
        "--num-cpus=1",
        *words,
    ]
    node = stack.enter_context(psutil.Popen(command, stdout=subprocess.DEVNULL))
    stack.callback(_kill_tree, node)
    wait_until(lambda: any(child.name() == "raylet" for child in node.children()), 40)
    return node


def _is_working(node: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return any("Map(" in " ".join(each.cmdline()) for each in node.children(recursive=True))
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path, help="A local one, which is copied to S3")
    parser.add_argument("export", nargs=argparse.REMAINDER, help="The format and its options")
    given = parser.parse_args()
    seal_network()
    with contextlib.ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ.update(_ENVIRONMENT, XDG_CACHE_HOME=str(work / "cache"), RAY_TMPDIR=str(work))
        stack.enter_context(s3_server(work))
        local, remote = FolderStore(given.store), open_store(_STORE)
        remote.provision()
        list(in_threads(lambda key: remote.put(key, local.get(key)), local.keys("data/")))

        _node(stack, "--head", "--node-ip-address=127.0.0.2", "--include-dashboard=false")
        second = _node(stack, f"--address={_HEAD}", "--node-ip-address=127.0.0.3")
        kind, *options = given.export
        command = [sys.executable, "-m", "pagetruth", "export", kind, *options]
        index, started = f"-sINDEX_URI={given.store / 'index.sqlite'}", time.monotonic()
        with subprocess.Popen(
            [*command, _TARGET, index, f"-sSTORE_URI={_STORE}", "--ray", _HEAD]
        ) as run:

            def shards() -> int:
                return len(list(open_store(_TARGET).keys(".unfinished/done/")))

            def is_time() -> bool:
                return shards() >= _SHARDS_BEFORE_KILL and _is_working(second)

            wait_until(lambda: run.poll() is not None or is_time(), 600)
            if run.poll() is not None:
                sys.exit("The export ended before a node could be killed.")
            _kill_tree(second)
            print(f"Killed a node in the middle of a job, with {shards()} shards done.", flush=True)
        print(f"On Ray: status {run.returncode} after {time.monotonic() - started:.0f} s")
        command += [str(work / "local"), f"-sSTORE_URI={given.store}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        on_ray, here = digests_of(open_store(_TARGET)), digests_of(FolderStore(work / "local"))
        differing = sorted({key for key, _ in on_ray ^ here})
        print(f"{len(differing)} of {len(here):,} files differ from a local export", *differing[:9])
        sys.exit(bool(differing))


if __name__ == "__main__":
    main()
