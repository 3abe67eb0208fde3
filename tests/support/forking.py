"""Runs `python -m MODULE` in a fork of a process that has done the imports.

Imports are half the cost of a small crawl, and nearly all the cost of any other command.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

ROOT = Path(__file__).parents[2]
TIMEOUT = 400
_PACKAGES = ["crawler", "classifier", "pagetruth"]
_LEFT_OUT = ("pagetruth.detector", "__main__", "classifier.recipe")
_LIBRARIES = ["boto3", "scrapy.cmdline", "scrapy.core.downloader.contextfactory", "xgboost"]
_READ_AT_START = ("PAGETRUTH_", "SCRAPY_", "PYTHON", "SSL_", "LANG", "LC_", "TZ", "TMPDIR", "HOME")


class ForkServer:
    """It starts with the first command, in the environment of the time when it was entered."""

    current = None

    def __enter__(self):
        self._environment, self._process, self._busy = dict(os.environ), None, threading.Lock()
        ForkServer.current = self
        return self

    def __exit__(self, *error):
        ForkServer.current = None
        if self._process:
            self._process.communicate()

    def can_run(self, environment):
        changed = dict(environment.items() ^ self._environment.items())
        return not self._busy.locked() and not any(n.startswith(_READ_AT_START) for n in changed)

    def run(self, command, environment, cwd):
        with self._busy, tempfile.TemporaryDirectory() as folder:
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-m", __name__],
                cwd=ROOT,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
            order = json.dumps([command[2:], environment, cwd, outputs], default=str)
            print(order, file=self._process.stdin, flush=True)
            status = int(self._process.stdout.readline())
            return subprocess.CompletedProcess(command, status, *map(Path.read_text, outputs))


def run(command, environment, cwd=ROOT, fresh=False):
    """As `subprocess.run` with captured text. `fresh` asks for a new interpreter."""
    server = ForkServer.current
    if server and not fresh and server.can_run(environment):
        return server.run(command, environment, cwd)
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, cwd=cwd, env=environment, timeout=TIMEOUT, **options)


def _import_all():
    from scrapy.settings import default_settings

    gc.disable()
    names = list(_LIBRARIES)
    for package in _PACKAGES:
        found = pkgutil.walk_packages([str(ROOT / package)], f"{package}.")
        names += [m.name for m in found if not any(part in m.name for part in _LEFT_OUT)]
    for kind in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"):
        names += [path.rpartition(".")[0] for path in getattr(default_settings, f"{kind}_BASE")]
    for name in names:
        with contextlib.suppress(ImportError):  # the command that needs it will say so
            importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _run_module(words, environment, cwd, outputs):
    for number, path in enumerate([os.devnull, *outputs]):
        with open(path, "ab" if number else "rb") as file:  # noqa: PTH123
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    signal.alarm(TIMEOUT)
    sys.argv, sys.path[0] = words, cwd
    try:
        runpy.run_module(words[0], run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if not isinstance(ending.code, int | None):
            raise
        return ending.code or 0
    return 0


def _leave(status):
    """As Python ends, but without taking every module apart, which costs more than a command."""
    threading._shutdown()
    atexit._run_exitfuncs()
    gc.collect()
    for stream in (sys.stdout, sys.stderr):
        if not stream.closed:
            stream.flush()
    os._exit(status)


def _serve():
    _import_all()
    for line in sys.stdin:
        if not (child := os.fork()):
            _leave(_run_module(*json.loads(line)))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
