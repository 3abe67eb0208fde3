"""Mouse, touch and keyboard events that a page cannot tell from a person's."""

import contextlib
import re
from collections.abc import AsyncIterator

from pagetruth.browser.session.keys import MODIFIERS, Key, key_named
from pagetruth.browser.tab.tab import WINDOW_SIDE, Tab
from pagetruth.browser.tab.touch import touch
from pagetruth.records.errors import InputError
from pagetruth.records.viewports import is_handheld

Point = tuple[float, float]

_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Input:
    """Sends events without waiting for their effects. Points are in CSS pixels of the viewport."""

    def __init__(self, tab: Tab) -> None:
        self._cdp = tab.cdp
        self._viewport = tab.viewport
        self.is_touch = is_handheld(tab.viewport)
        self.has_typed = False
        """Set before the first character reaches the page."""

    async def move_to(self, point: Point) -> None:
        x, y = point
        # Menus that follow the pointer's path need more than one move.
        for at in (x - 1, x):
            await self._mouse("mouseMoved", (at, y))

    async def move_away(self) -> None:
        if not self.is_touch:
            await self.move_to((self._viewport.width * 2, 0))

    async def click(self, point: Point) -> None:
        """A tap on a phone or tablet."""
        if self.is_touch:
            async with self.full_window():
                await touch(self._cdp, point)
            return
        for kind in ("mousePressed", "mouseReleased"):
            await self._mouse(kind, point, button="left", clickCount=1)

    async def wheel(self, point: Point, delta: Point) -> None:
        """Use it within `full_window`."""
        await self._mouse("mouseWheel", point, deltaX=delta[0], deltaY=delta[1])

    async def press(self, combination: str) -> None:
        """A key such as `Enter`, or one with modifiers, such as `Control+a`."""
        keys = [key_named(name) for name in re.split(r"(?<=\w)\+", combination)]
        if not all(key.key in MODIFIERS for key in keys[:-1]):
            raise InputError(f"In {combination!r}, only {', '.join(MODIFIERS)} can be held down.")
        held = 0
        for key in keys:
            held |= MODIFIERS.get(key.key, 0)
            is_shortcut = held & ~MODIFIERS["Shift"]
            text = "" if is_shortcut else key.text
            self.has_typed |= text not in {"", "\r"}
            await self._key("keyDown" if text else "rawKeyDown", key, held, text=text)
        for key in reversed(keys):
            held &= ~MODIFIERS.get(key.key, 0)
            await self._key("keyUp", key, held)

    async def type(self, text: str) -> None:
        """Key by key. A character that no key has is inserted, as an input method does."""
        for character in text:
            if " " <= character <= "~" or character in "\r\n":
                await self.press(character)
            else:
                self.has_typed = True
                await self._cdp.send("Input.insertText", text=character)

    @contextlib.asynccontextmanager
    async def full_window(self) -> AsyncIterator[None]:
        """The real window is tiny, and outside it a listener cannot cancel a touch or a wheel."""
        view, send = self._viewport, self._cdp.send
        await send("Emulation.setVisibleSize", width=view.width, height=view.height)
        await send("Runtime.evaluate", expression=_TWO_FRAMES, awaitPromise=True)
        yield
        await send("Emulation.setVisibleSize", width=WINDOW_SIDE, height=WINDOW_SIDE)

    async def _mouse(self, kind: str, point: Point, **more: object) -> None:
        await self._cdp.send("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

    async def _key(self, kind: str, key: Key, modifiers: int, **more: object) -> None:
        await self._cdp.send(
            "Input.dispatchKeyEvent",
            type=kind,
            key=key.key,
            code=key.code,
            windowsVirtualKeyCode=key.key_code,
            modifiers=modifiers,
            **more,
        )
