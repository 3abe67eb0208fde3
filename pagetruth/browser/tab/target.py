"""What labelling needs of a page, whether it is our tab or the user's Playwright page."""

import asyncio
import contextlib
import time
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import msgspec

from pagetruth.browser.devtools.cdp import Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.world import WALKER, World
from pagetruth.records.record import Profile, Viewport

MAX_FRAMES = 50


class Clip(TypedDict):
    """In CSS pixels of the page."""

    x: float
    y: float
    width: float
    height: float
    scale: float


class Stopwatch:
    """The seconds that each step of a capture took."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._last = time.monotonic()

    def lap(self, step: str) -> None:
        """Add the time since the last lap to this step."""
        earlier, self._last = self._last, time.monotonic()
        self.seconds[step] = self.seconds.get(step, 0) + self._last - earlier


class _Shot(msgspec.Struct):
    data: bytes


class Target:
    is_on_the_web = True
    """Otherwise it may have an address such as about:blank."""
    walker = WALKER
    """The module that its worlds run."""

    def __init__(self, cdp: Commands, frame_id: str, viewport: Viewport) -> None:
        self.cdp = cdp
        self.frame_id = frame_id
        self.viewport = viewport
        self.profile: Profile | None = None
        self.stopwatch = Stopwatch()

    @property
    def status(self) -> int | None:
        return None

    async def secrets(self) -> Iterable[tuple[str, str]]:
        """The names and values of what must stay out of its record."""
        cookies = (await self.cdp.send("Network.getCookies"))["cookies"]
        return [(cookie["name"], cookie["value"]) for cookie in cookies]

    async def missing_parts(self, top: World) -> list[str]:
        """The URLs of needed subresources that failed for a transient reason."""
        return []

    async def screenshot(self, clip: Clip) -> bytes:
        """As PNG."""
        shot = await self.cdp.ask(
            _Shot, "Page.captureScreenshot", format="png", optimizeForSpeed=True, clip=clip
        )
        return shot.data

    async def frames(self) -> list[dict[str, Any]]:
        """DevTools' description of each frame, outermost first."""
        trees = [(await self.cdp.send("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            trees += tree.get("childFrames", [])
        return [tree["frame"] for tree in trees]

    async def frame_worlds(self, known: Mapping[str, World] | None = None) -> dict[str, World]:
        """A world in each frame below the top one, outermost first."""
        worlds = {}
        for frame in (await self.frames())[1 : MAX_FRAMES + 1]:
            with contextlib.suppress(DevToolsError):  # frames come and go
                world = known.get(frame["id"]) if known else None
                worlds[frame["id"]] = world or await World.enter(self.cdp, frame["id"], self.walker)
        return worlds

    async def set_frozen(self, frozen: bool) -> None:
        await asyncio.gather(
            self.cdp.send("Emulation.setScriptExecutionDisabled", value=frozen),
            self.cdp.send("Animation.setPlaybackRate", playbackRate=int(not frozen)),
        )
