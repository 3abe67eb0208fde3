"""Watching calls to Playwright's public classes, for as long as any page is being recorded.

The classes are wrapped, not the page, so that locators and handles made earlier are seen too.
"""

import contextlib
import functools
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from playwright import async_api, sync_api

from pagetruth.browser.capture.calls import Call, with_async_api, with_sync_api

_CLASSES = """Page Frame Locator ElementHandle Mouse Keyboard Touchscreen FileChooser Dialog
    BrowserContext Browser"""
_lock = threading.Lock()
_originals: dict[tuple[type, str], Callable[..., Any]] = {}


@dataclass
class Invocation:
    owner: Any
    method: str
    arguments: dict[str, Any]
    """By name, and only those that are not None."""
    result: Any = None
    has_failed: bool = False

    @property
    def kind(self) -> str:
        return type(self.owner).__name__

    def __str__(self) -> str:
        return f"{self.kind}.{self.method}"


class Watcher(Protocol):
    page: Any

    def ignores(self, invocation: Invocation) -> bool: ...

    async def before(self, invocation: Invocation, call: Call) -> None:
        """What it raises is raised to the script, in place of the call."""

    async def after(self, invocation: Invocation, call: Call) -> None: ...


_watchers: dict[Watcher, int] = {}
"""Each with its thread."""


@contextlib.contextmanager
def watching(watcher: Watcher, methods: Iterable[str]) -> Iterator[None]:
    with _lock:
        if not _watchers:
            _wrap_all(set(methods))
        _watchers[watcher] = threading.get_ident()
    try:
        yield
    finally:
        with _lock:
            del _watchers[watcher]
            if not _watchers:
                for (kind, method), original in _originals.items():
                    setattr(kind, method, original)
                _originals.clear()


def unhooked(owner: Any, method: str) -> Callable[..., Any]:
    return _originals.get((type(owner), method)) or getattr(type(owner), method)


def _wrap_all(methods: set[str]) -> None:
    for api, wrap in ((sync_api, _wrapped), (async_api, _wrapped_async)):
        for kind in (getattr(api, name) for name in _CLASSES.split()):
            for method in methods & vars(kind).keys():
                _originals[kind, method] = original = vars(kind)[method]
                setattr(kind, method, functools.wraps(original)(wrap(original)))


def _wrapped(original: Callable[..., Any]) -> Callable[..., Any]:
    def method(owner: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if not (noticed := _noticed(original, owner, arguments, options)):
            return original(owner, *arguments, **options)
        invocation, watchers = noticed
        watchers = with_sync_api(functools.partial(_before, watchers, invocation))
        try:
            invocation.result = original(owner, *arguments, **options)
        except BaseException:
            invocation.has_failed = True
            raise
        finally:
            with_sync_api(functools.partial(_after, watchers, invocation))
        return invocation.result

    return method


def _wrapped_async(original: Callable[..., Any]) -> Callable[..., Any]:
    async def method(owner: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        if not (noticed := _noticed(original, owner, arguments, options)):
            return await original(owner, *arguments, **options)
        invocation, watchers = noticed
        watchers = await with_async_api(functools.partial(_before, watchers, invocation))
        try:
            invocation.result = await original(owner, *arguments, **options)
        except BaseException:
            invocation.has_failed = True
            raise
        finally:
            await with_async_api(functools.partial(_after, watchers, invocation))
        return invocation.result

    return method


def _noticed(
    original: Callable[..., Any], owner: Any, arguments: tuple[Any, ...], options: dict[str, Any]
) -> tuple[Invocation, list[Watcher]] | None:
    """None if the call is no business of any watcher's."""
    with _lock:
        here = [watcher for watcher, at in _watchers.items() if at == threading.get_ident()]
    try:
        bound = inspect.signature(original).bind(owner, *arguments, **options)
    except TypeError:  # the call itself raises it
        return None
    given = {name: value for name, value in bound.arguments.items() if value is not None}
    invocation = Invocation(owner, original.__name__, given)
    watchers = [w for w in here if _may_be_of(w.page, invocation) and not w.ignores(invocation)]
    return (invocation, watchers) if watchers else None


def _may_be_of(page: Any, invocation: Invocation) -> bool:
    """A handle tells its page only when asked, so `_before` does that."""
    owner, context = invocation.owner, page.context
    parts = (page, page.mouse, page.keyboard, page.touchscreen, context, context.browser)
    return invocation.kind == "ElementHandle" or any(
        part is owner or (part is page and page is getattr(owner, "page", None)) for part in parts
    )


async def _before(watchers: list[Watcher], invocation: Invocation, call: Call) -> list[Watcher]:
    if invocation.kind == "ElementHandle":
        try:
            frame = await call(invocation.owner.owner_frame)
        except sync_api.Error:  # the call itself fails likewise
            return []
        watchers = [watcher for watcher in watchers if frame and frame.page is watcher.page]
    for watcher in watchers:
        await watcher.before(invocation, call)
    return watchers


async def _after(watchers: list[Watcher], invocation: Invocation, call: Call) -> None:
    for watcher in watchers:
        await watcher.after(invocation, call)
