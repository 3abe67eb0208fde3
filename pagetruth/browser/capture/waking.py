"""Sending the first user input, which many pages wait for before they run their scripts."""

from pagetruth.browser.tab.tab import Tab
from pagetruth.browser.tab.touch import touch
from pagetruth.browser.tab.world import World
from pagetruth.records.viewports import is_handheld

_POINT = (2, 8)
"""Within the real window, which is tiny. Outside it, listeners that can block a scroll get none."""
_PULL = 24
"""Far enough for a touch to be no tap."""


async def give_awaited_input(tab: Tab, top: World) -> bool:
    """Real input, which presses nothing and leaves nothing hovered. True if any was awaited."""
    devices = ["touch"] if is_handheld(tab.viewport) else ["mouse", "wheel"]
    awaited = await top.call("awaitedInput", devices)
    x, y = _POINT
    if "touch" in awaited:
        await touch(tab.cdp, (x, y), (x, y + _PULL))
    elif awaited:
        # The first move is often ignored, since browsers send one by themselves.
        events = [{"type": "mouseMoved", "x": x - back} for back in (1, 0)]
        if "wheel" in awaited:  # upwards, where there is nothing to scroll to
            events.append({"type": "mouseWheel", "x": x, "deltaX": 0, "deltaY": -1})
        for event in [*events, {"type": "mouseMoved", "x": tab.viewport.width * 2}]:
            await tab.cdp.send("Input.dispatchMouseEvent", y=y, **event)
    return bool(awaited)
