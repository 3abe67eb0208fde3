"""Runs `python -m MODULE` in a fork of a process that has done the imports.

Imports are half the cost of a small crawl, and nearly all the cost of any other command.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[2]
TIMEOUT = 400
_PACKAGES = ["crawler", "classifier", "pagetruth"]
_LEFT_OUT = ("pagetruth.detector", "__main__", "classifier.recipe")
_LIBRARIES = [
    "PIL.JpegImagePlugin",
    "PIL.PngImagePlugin",
    "rich._emoji_codes",
    "scrapy.cmdline",
    "scrapy.commands.check",
    "scrapy.commands.shell",
    "scrapy.core.downloader.contextfactory",
    "scrapy_playwright.provider",
    "twisted.internet.asyncioreactor",
    "xgboost",
]
_READ_AT_START = ("SCRAPY_", "PYTHON", "SSL_", "LANG", "LC_", "TZ", "TMPDIR", "HOME")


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
            self._orders.close()
            self._process.wait()

    def can_run(self, environment):
        changed = dict(environment.items() ^ self._environment.items())
        return not any(name.startswith(_READ_AT_START) for name in changed)

    def send(self, order, descriptors):
        with self._busy:
            if not self._process:
                self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    self._process = subprocess.Popen(
                        [sys.executable, "-m", __name__],
                        cwd=ROOT,
                        env=self._environment,
                        stdin=theirs,
                        stdout=subprocess.DEVNULL,
                    )
            socket.send_fds(self._orders, [json.dumps(order, default=str).encode()], descriptors)


class Fork:
    """As much of `subprocess.Popen` as the tests use, for a process that is not our child."""

    def __init__(self, server, command, environment, cwd, stdout=1, stderr=2):
        self.args, self.returncode, self.stdout, self.stderr = command, None, None, None
        self._reports, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        descriptors = [theirs.detach()]
        for name, target in {"stdout": stdout, "stderr": stderr}.items():
            if target == subprocess.PIPE:
                reading, writing = os.pipe()
                setattr(self, name, os.fdopen(reading))
            descriptors.append(writing if target == subprocess.PIPE else os.dup(target))
        server.send([command[2:], environment, cwd], descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        self.pid = int(self._reports.recv(16))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for pipe in filter(None, [self.stdout, self.stderr]):
            pipe.close()
        self.wait()

    def poll(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            self._reports.settimeout(timeout)
            try:
                self.returncode = int(self._reports.recv(16))
            except (TimeoutError, BlockingIOError):
                raise subprocess.TimeoutExpired(self.args, timeout) from None
            self._reports.close()
        return self.returncode

    def communicate(self, timeout=None):
        with ThreadPoolExecutor() as pool:
            texts = [pipe and pool.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
            try:
                self.wait(timeout)
            finally:
                self.kill()
        return tuple(text and text.result() for text in texts)

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    terminate = functools.partialmethod(send_signal, signal.SIGTERM)
    kill = functools.partialmethod(send_signal, signal.SIGKILL)


def start(command, environment, cwd=ROOT, fresh=False, **streams):
    """As `subprocess.Popen` with text, in a new session. `fresh` asks for a new interpreter."""
    server, environment = ForkServer.current, dict(environment)
    if server and not fresh and server.can_run(environment):
        return Fork(server, command, environment, cwd, **streams)
    streams["stdin"] = subprocess.DEVNULL
    return subprocess.Popen(
        command, cwd=cwd, env=environment, text=True, start_new_session=True, **streams
    )


def run(command, environment, cwd=ROOT, fresh=False):
    """As `subprocess.run` with captured text."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start(command, environment, cwd, fresh, **pipes) as process:
        try:
            outputs = process.communicate(timeout=TIMEOUT)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.returncode, *outputs)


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
    with contextlib.suppress(Exception):  # as above
        _fill_caches()
    gc.freeze()
    gc.enable()


def _fill_caches():
    """What each command would otherwise work out again."""
    from pagetruth.browser.tab.scripts import bundle
    from pagetruth.net.blocklist import BlockList
    from pagetruth.net.urls.page_url import has_public_suffix
    from pagetruth.store import aws

    for folder in ("", "page/", "states/"):
        bundle(f"{folder}main.js")
    BlockList().matches("http://a.test/", "http://b.test/", "script")
    has_public_suffix("a.test")
    for service in ("s3", "dynamodb"):
        aws.session().client(service, "eu-west-1", aws_access_key_id="-", aws_secret_access_key="-")


def _run_module(words, environment, cwd):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    for name in ("crawler.settings", "pagetruth.settings"):  # they read the environment
        importlib.reload(importlib.import_module(name))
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


def _supervise(order, descriptors):
    """Reports the command's process id, and then its exit status."""
    reports, *outputs = descriptors
    if not (child := os.fork()):
        os.setsid()
        os.write(reports, b"%d" % os.getpid())
        streams = [os.open(os.devnull, os.O_RDONLY), *outputs]
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        for descriptor in [reports, *streams]:
            os.close(descriptor)
        _leave(_run_module(*order))
    for descriptor in outputs:
        os.close(descriptor)
    with contextlib.suppress(OSError, KeyboardInterrupt):
        os.write(reports, b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _serve():
    _import_all()
    orders = socket.socket(fileno=os.dup(0))
    while True:
        order, descriptors, _, _ = socket.recv_fds(orders, 1 << 20, 3)
        if not order:
            os._exit(0)
        if not os.fork():
            orders.close()
            _supervise(json.loads(order), descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)  # an earlier one that has ended


if __name__ == "__main__":
    _serve()
