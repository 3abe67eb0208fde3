"""Starting more processes of the crawl, with this one's settings. They end when this one does."""

import contextlib
import inspect
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.python import global_object_name

from crawler.config.components import own_components
from crawler.environment import BY_COMMAND, ORDER, PRIORITY
from pagetruth.browser.machine import processes_to_fill
from pagetruth.records.errors import InputError
from pagetruth.records.options.settings import SETTINGS


def start_worker(
    settings: BaseSettings, *arguments: str, spider: type[Spider] | None = None
) -> "subprocess.Popen[bytes]":
    own: dict[str, object] = {"QUIET": True, "PROCESSES": 1, "LOG_FILE_APPEND": True}
    paths = [path for path in sys.path if path]
    if spider:
        own["SPIDER_MODULES"] = [spider.__module__]
        paths.append(_root_of(spider))
    order = {
        "settings": _given(settings) | {name: (v, "cmdline") for name, v in own.items()},
        "arguments": [*arguments, f"_parent={os.getpid()}"],
    }
    # Through the environment, since other users can read a command line and its passwords.
    environment = os.environ | {ORDER: json.dumps(order), "PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, "-P", "-m", "pagetruth", "crawl", spider.name if spider else "dom"]
    return subprocess.Popen(command, env=environment, start_new_session=True)


def stop_workers(workers: Iterable["subprocess.Popen[bytes]"]) -> None:
    stopping = list(workers)
    for worker in stopping:
        worker.terminate()
    for worker in stopping:
        worker.wait()


def helper_count(
    settings: BaseSettings, arguments: Mapping[str, object], spider: type[Spider] | None = None
) -> int:
    """The most that are started. `auto` gives one process where several would be wrong."""
    given, obstacle = SETTINGS["PROCESSES"].read(settings), _obstacle(settings, arguments, spider)
    if given != "auto":
        if obstacle and int(given) > 1:
            raise InputError(obstacle)
        return int(given) - 1
    is_default = (settings.getpriority("PROCESSES") or 0) < PRIORITY
    if obstacle or (is_default and _may_expect_one(settings, arguments, spider)):
        return 0
    return processes_to_fill() - 1


def _obstacle(
    settings: BaseSettings, arguments: Mapping[str, object], spider: type[Spider] | None
) -> str | None:
    if "max_pages" in arguments or settings.getdict("FEEDS"):
        return "-a max_pages and feeds (-o) need PROCESSES=1."
    if "reset" in arguments:
        return "-a reset needs PROCESSES=1, since no page may load during a reset."
    if spider and (spider.__module__ == "__main__" or "<" in spider.__qualname__):
        return "PROCESSES needs a spider that other processes can import from a module."
    return None


def _may_expect_one(
    settings: BaseSettings, arguments: Mapping[str, object], spider: type[Spider] | None
) -> bool:
    """A user's code may count on seeing every page, and scrapyd runs several jobs by itself."""
    return bool(
        not settings.getbool(BY_COMMAND)
        or (spider and spider.__module__ != "crawler.spiders.dom")
        or own_components(settings)
        or any(settings.getint(f"CLOSESPIDER_{count}COUNT") for count in ("ITEM", "PAGE", "ERROR"))
        or "_job" in arguments
    )


def _given(settings: BaseSettings) -> dict[str, tuple[object, int | str]]:
    """With their priorities. What JSON cannot hold is from a module, which the worker loads too."""
    found: dict[str, tuple[object, int | str]] = {}
    for name, value in settings.items():
        if (priority := settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["project"]:
            with contextlib.suppress(TypeError):
                found[name] = _plain(value), priority
    return found


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {_plain(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, type) and value.__module__ != "__main__":
        return global_object_name(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError


def _root_of(spider: type[Spider]) -> str:
    """The folder that its module is imported from. `runspider` takes that off the path again."""
    file = Path(inspect.getfile(spider))
    return str(file.parents[spider.__module__.count(".") + (file.stem == "__init__")])
