"""Pages for a crawl, its processes, and the check that it lost nothing."""

import contextlib
import itertools

import psutil

from tests.support.web import Answer

MARKS = {"renderer": "--type=renderer", "browser": "--remote-debugging", "driver": "run-driver"}


def serve(site, count, delay=0.0):
    site.answers |= {f"/{n}": Answer("Hello", delay=delay) for n in range(count)}
    return [site.url(f"/{n}") for n in range(count)]


def processes(crawl, kind):
    found = []
    for process in psutil.Process(crawl.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            words = " ".join(process.cmdline())
            if MARKS[kind] in words and (kind == "renderer" or "--type" not in words):
                found.append(process)
    return found


def kill(crawl, kind):
    for process in processes(crawl, kind):
        with contextlib.suppress(psutil.Error):
            process.kill()


def assert_whole(project, urls):
    pages = project.pages()
    assert {url: page["outcome"] for url, page in pages.items()} == dict.fromkeys(urls, "captured")
    stored = sorted(str(path.relative_to(project.store)) for path in project.store.glob("data/*/*"))
    stems = [page["record"].removesuffix(".json") for page in pages.values()]
    assert stored == sorted(stem + end for stem in stems for end in (".html.gz", ".json", ".png"))
    assert list(project.store.glob(".staging/*")) == []


def gaps(site, *paths):
    times = [time for path, time in site.log if path in paths]
    return [later - earlier for earlier, later in itertools.pairwise(times)]
