"""Installs, fills and serves a real application, and prints the command that crawls it."""

import argparse
import contextlib
import shlex
import signal
import sys
from pathlib import Path

from benchmarks.apps import APPS, install, running
from benchmarks.apps.base import AppError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.apps", description=__doc__)
    parser.add_argument("name", choices=APPS)
    parser.add_argument("--work", type=Path, required=True, help="folder to install into")
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--source", type=Path, help="for aria: a clone of w3c/aria-practices")
    parser.add_argument("--install-only", action="store_true", help="do not serve")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if args.install_only:
            install(args.name, args.work, args.source)
            return
        with (
            running(args.name, args.work, args.port, args.source) as app,
            contextlib.suppress(KeyboardInterrupt),
        ):
            print(f"Serving {app.url} until Ctrl-C. One URL of each kind is in {app.screens}")
            print(shlex.join(app.crawl_command()), flush=True)
            signal.pause()
    except AppError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
