"""What a request asks of scrapy-playwright, as steps for a Playwright page."""

import functools
import inspect
import logging
from collections.abc import Callable
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page, Route
from scrapy import Request, Spider
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy_playwright.page import PageMethod

from pagetruth.browser.tab.scripted import PageScript, Step
from pagetruth.net.failures import AttemptError, PageError
from pagetruth.records.errors import InputError
from pagetruth.records.outcomes import Reason

logger = logging.getLogger("pagetruth.browser")

FEATURES = (
    "playwright_context",
    "playwright_context_kwargs",
    "playwright_include_page",
    "playwright_page_event_handlers",
    "playwright_page_goto_kwargs",
    "playwright_page_init_callback",
    "playwright_page_methods",
)
_NAVIGATION_TIMEOUT = "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT"


def script_for(request: Request, spider: Spider, settings: BaseSettings) -> PageScript:
    """Raises InputError for what is not supported."""
    meta, script = request.meta, PageScript()
    script.goto_options = {
        k: v for k, v in (meta.get("playwright_page_goto_kwargs") or {}).items() if k != "url"
    }
    if settings[_NAVIGATION_TIMEOUT] is not None:
        timeout = settings.getfloat(_NAVIGATION_TIMEOUT)
        script.before.append(
            _step(_NAVIGATION_TIMEOUT, Page.set_default_navigation_timeout, timeout)
        )
    if meta.get("playwright_include_page"):
        script.before.append(
            _step("playwright_include_page", lambda p: meta.update(playwright_page=p))
        )
    for event, handler in (meta.get("playwright_page_event_handlers") or {}).items():
        listener = getattr(spider, handler, None) if isinstance(handler, str) else handler
        if not callable(listener):
            raise InputError(
                f"playwright_page_event_handlers names {handler}, which the spider lacks."
            )
        script.before.append(_step(event, Page.on, event, listener))
    if should_abort := settings["PLAYWRIGHT_ABORT_REQUEST"]:
        route = functools.partial(_route, load_object(should_abort))
        script.before.append(_step("PLAYWRIGHT_ABORT_REQUEST", Page.route, "**", route))
    if callback := meta.get("playwright_page_init_callback"):
        script.init.append(_step("playwright_page_init_callback", load_object(callback), request))
    methods = meta.get("playwright_page_methods") or ()
    script.after = list(
        map(_page_method, methods.values() if isinstance(methods, dict) else methods)
    )
    return script


def _page_method(asked: object) -> Step:
    if not isinstance(asked, PageMethod):
        raise InputError(
            f"playwright_page_methods takes PageMethods, not a {type(asked).__name__}."
        )
    method = asked.method if callable(asked.method) else getattr(Page, asked.method, None)
    if not callable(method):
        raise InputError(f"PageMethod({asked.method!r}) names no method of Playwright's Page.")

    async def call(page: Page) -> None:
        asked.result = await _result(method(page, *asked.args, **asked.kwargs))

    return _step(f"PageMethod({getattr(method, '__name__', '')})", call)


def _step(name: str, function: Callable[..., object], *arguments: object) -> Step:
    async def step(page: Page) -> None:
        try:
            await _result(function(page, *arguments))
        except (PlaywrightError, AttemptError):
            raise
        except Exception as error:
            logger.exception("%s failed on %s", name, page.url)
            raise PageError(Reason.COMPONENT_ERROR, f"{name}: {error!r}") from error

    return step


async def _route(should_abort: Callable[..., object], route: Route) -> None:
    await (route.abort() if await _result(should_abort(route.request)) else route.fallback())


async def _result(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
