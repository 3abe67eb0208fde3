"""Real input: a mouse, or a finger on a phone or tablet. Points are in CSS pixels."""

from pagetruth.browser.states.targets import Point
from pagetruth.browser.tab.tab import WINDOW_SIDE, Tab
from pagetruth.browser.tab.touch import touch
from pagetruth.records.viewports import is_handheld

_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Pointer:
    def __init__(self, tab: Tab) -> None:
        self._cdp = tab.cdp
        self._send = tab.cdp.send
        self._viewport = tab.viewport
        self.is_finger = is_handheld(tab.viewport)

    async def move_to(self, point: Point) -> None:
        x, y = point
        # Menus that watch the pointer's way need more than one move.
        for at in (x - 1, x):
            await self._send("Input.dispatchMouseEvent", type="mouseMoved", x=at, y=y)

    async def leave(self) -> None:
        if not self.is_finger:
            await self.move_to((self._viewport.width * 2, 0))

    async def press(self, point: Point) -> None:
        x, y = point
        if self.is_finger:
            await self._tap(x, y)
            return
        for kind in ("mousePressed", "mouseReleased"):
            await self._send(
                "Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1
            )

    async def escape(self) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            await self._send(
                "Input.dispatchKeyEvent",
                type=kind,
                key="Escape",
                code="Escape",
                windowsVirtualKeyCode=27,
            )

    async def _tap(self, x: float, y: float) -> None:
        """Outside the real window a listener cannot cancel a touch, and so hears a click too."""
        view, send = self._viewport, self._send
        await send("Emulation.setVisibleSize", width=view.width, height=view.height)
        await send("Runtime.evaluate", expression=_TWO_FRAMES, awaitPromise=True)
        await touch(self._cdp, (x, y))
        await send("Emulation.setVisibleSize", width=WINDOW_SIDE, height=WINDOW_SIDE)
