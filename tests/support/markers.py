"""Marks the tests that start a crawl or a browser, which `make test-fast` leaves out.

A test gets a marker if its code, its fixtures or their helpers use one of the names below. Any
other test that starts a crawl or a browser fails, and needs the marker written on it.
"""

import functools
import inspect
import os
import types

import pytest

NAMES = {
    "crawl": "crawl start_crawl runspider serving Scrapyd Site+subprocess",
    "browser": "Capturer AsyncCapturer pagetruth+capture capture_html sync_playwright "
    "async_playwright doctor check_browser",
}
"""Names joined by `+` count only together."""
_is_unmarked = False


def refuse_if_unmarked(marker):
    if _is_unmarked:
        pytest.fail(f"This test starts a {marker}. Mark it with @pytest.mark.{marker}.")


def pytest_configure(config):
    for marker in NAMES:
        config.addinivalue_line("markers", f"{marker}: the test starts a {marker}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        fixtures = [found[-1] for found in item._fixtureinfo.name2fixturedefs.values()]
        used = set().union(*map(_names_in, [item.function, *(f.func for f in fixtures)]))
        for marker, names in NAMES.items():
            if any(used.issuperset(name.split("+")) for name in names.split()):
                item.add_marker(marker)
        # Tests that share a crawl stay on one worker, and the others go to whichever is free.
        if "shop" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("shop"))
        elif any(fixture.scope == "module" for fixture in fixtures):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    if hasattr(config, "workerinput"):  # the quick tests come last, so the workers end together
        items.sort(key=lambda item: not _is_marked(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _guarded(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _guarded(item))


def _guarded(item):
    """Every browser is started by Playwright's Node, in whichever process. A stand-in tells."""
    global _is_unmarked
    if _is_marked(item):
        return (yield)
    node = _stand_in_for_node(item.config)
    _is_unmarked, os.environ["PLAYWRIGHT_NODEJS_PATH"] = True, str(node)
    try:
        return (yield)
    finally:
        _is_unmarked = False
        os.environ.pop("PLAYWRIGHT_NODEJS_PATH", None)
        if (trace := node.with_suffix(".called")).exists():
            trace.unlink()
            pytest.fail("This test starts a browser. Mark it with @pytest.mark.browser.")


@functools.cache
def _stand_in_for_node(config):
    node = config._tmp_path_factory.mktemp("unmarked") / "node"
    node.write_text('#!/bin/sh\n: >"$0.called"\nexit 1\n')
    node.chmod(0o755)
    return node


def _is_marked(item):
    return any(map(item.get_closest_marker, NAMES))


@functools.cache
def _names_in(function):
    """The names and strings in a function of the tests, and in those that it calls by name."""
    found, seen, waiting = set(), set(), [function]
    while waiting:
        function = inspect.unwrap(waiting.pop())
        if function not in seen and function.__module__.startswith("tests."):
            seen.add(function)
            names = set(_names_in_code(function.__code__))
            found |= names
            waiting += filter(inspect.isfunction, map(function.__globals__.get, names))
    return frozenset(found)


def _names_in_code(code):
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in_code(constant)
        elif isinstance(constant, str):
            yield constant
