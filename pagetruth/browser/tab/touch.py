"""Touch input."""

import asyncio

from pagetruth.browser.devtools.cdp import Commands


async def touch(cdp: Commands, *way: tuple[float, float]) -> None:
    """All at once: waiting for a busy page's answers in between would make it a long press."""
    kinds = ["touchStart", *["touchMove"] * (len(way) - 1), "touchEnd"]
    fingers = [*([{"x": x, "y": y}] for x, y in way), []]
    await asyncio.gather(
        *(
            cdp.send("Input.dispatchTouchEvent", type=kind, touchPoints=points)
            for kind, points in zip(kinds, fingers, strict=True)
        )
    )
