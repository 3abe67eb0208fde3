"""A browser that reaches nothing but what it is handed, and runs no page's scripts."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from playwright.sync_api import Browser, Error, Page, Route, sync_playwright

from pagetruth.browser.tab.scripts import bundle
from pagetruth.export.design2code.responses import Responses
from pagetruth.records.errors import InputError
from pagetruth.records.record import Element, Profile, Record
from pagetruth.records.viewports import is_handheld
from pagetruth.store.captures import decode_image

_DEADLINE_MS = 60_000
_PAGE_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "script-src 'none'; frame-src 'none'; object-src 'none'",
}


class RenderError(Exception):
    """It costs one pair."""


class Standalone(NamedTuple):
    html: str
    marker: str
    """In `html` it stands before the number of each asset."""
    assets: list[dict[str, Any]]
    zoom: float
    """Screenshot pixels to a CSS pixel."""


class Renderer:
    def __init__(self, launch_options: dict[str, Any]) -> None:
        self._options = launch_options
        self._playwright = sync_playwright().start()
        self._browser: Browser | None = None

    def standalone(
        self,
        record: Record,
        html: str,
        responses: Responses,
        section: Element | None,
        placeholders: bool,
    ) -> Standalone:
        answered, documents = set(), [html.replace('mode="closed"', 'mode="open"')]

        def answer(route: Route) -> None:
            if route.request.is_navigation_request():
                # No content keeps the page where it is, should it refresh.
                body, status = (documents.pop(), 200) if documents else ("", 204)
                route.fulfill(status=status, headers=_PAGE_HEADERS, body=body)
            elif found := responses.get(route.request.url):
                answered.add(route.request.url.partition("#")[0])
                kind = dict(found.headers).get("content-type", "")
                headers = {"content-type": kind, "access-control-allow-origin": "*"}
                route.fulfill(headers=headers, body=found.body)
            else:
                route.abort()

        with self._page(record, answer) as page:
            page.goto(record.final_url.partition("#")[0])
            _call(page, "settle", record.forced_styles)
            zoom, marker = _zoom(page, record), f"asset-{secrets.token_hex(8)}-"
            box = section and [value / zoom for value in section.box or ()]
            order = {
                "area": [record.screenshot.width / zoom, record.screenshot.height / zoom],
                "section": section and {"tag": section.tag, "box": box},
                "marker": marker,
                "answered": sorted(answered),
                "placeholders": placeholders,
            }
            if not (made := _call(page, "standalone", order)):
                raise RenderError("The section is laid out differently without scripts.")
        return Standalone(made["html"], marker, made["assets"], zoom)

    def picture(self, record: Record, file: Path, most_height: int) -> Image.Image:
        """Of the file as anyone would open it. It may ask only for what lies beside it."""
        folder, strays = f"{file.parent.as_uri()}/", []

        def answer(route: Route) -> None:
            if route.request.url.startswith(folder):
                route.continue_()
            else:
                strays.append(route.request.url)
                route.abort()

        with self._page(record, answer) as page:
            page.goto(file.as_uri())
            zoom = _zoom(page, record)
            # Playwright's own measure of a page counts what a visitor cannot scroll to.
            whole = page.evaluate(
                "Math.max(document.scrollingElement?.scrollHeight ?? 0, innerHeight)"
            )
            width, height = record.screenshot.width / zoom, min(whole, most_height / zoom)
            content = page.screenshot(
                full_page=True, clip={"x": 0, "y": 0, "width": width, "height": height}
            )
        if strays:
            raise RenderError(f"It still asks for {strays[0][:200]}")
        image = decode_image(content)
        factor = record.screenshot.width / image.width
        return image.resize((record.screenshot.width, round(image.height * factor)))

    @contextlib.contextmanager
    def _page(self, record: Record, answer: Callable[[Route], None]) -> Iterator[Page]:
        viewport, profile = record.viewport, record.profile or Profile()
        if not (self._browser and self._browser.is_connected()):
            try:
                self._browser = self._playwright.chromium.launch(**self._options)
            except Error as error:
                raise InputError(f"Chromium did not start: {error.message}") from None
        try:
            with self._browser.new_context(
                viewport={"width": viewport.width, "height": viewport.height},
                device_scale_factor=viewport.scale,
                is_mobile=is_handheld(viewport),
                has_touch=is_handheld(viewport),
                color_scheme="dark" if profile.color_scheme == "dark" else "light",
                # What passes the routes, as a preconnect does, meets a proxy that is not there.
                proxy={"server": "http://proxy.invalid"},
            ) as context:
                context.set_default_timeout(_DEADLINE_MS)
                context.route("**", answer)
                yield context.new_page()
        except Error as error:
            raise RenderError(error.message.partition("\n")[0]) from None

    def close(self) -> None:
        with contextlib.suppress(Error):
            if self._browser:
                self._browser.close()
        self._playwright.stop()


def _zoom(page: Page, record: Record) -> float:
    return float(page.evaluate("visualViewport.scale") * record.viewport.scale)


def _call(page: Page, name: str, argument: object = None) -> Any:
    """Unlike `evaluate`, this has a deadline."""
    source = f"async (argument) => [await {bundle('standalone/main.js')}.{name}(argument)]"
    page.evaluate(
        f"(argument) => {{ setTimeout(() => {{ window.made = ({source})(argument) }}) }}", argument
    )
    return page.wait_for_function("() => window.made").json_value()[0]
