"""Switching a page's scripts off without its style sheets noticing."""

import asyncio
import contextlib
import re

from pagetruth.browser.devtools.cdp import Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.target import Target
from pagetruth.browser.tab.world import World

_SCRIPTING = re.compile(r"\(\s*scripting\s*(?::\s*([\w-]+)\s*)?\)", re.IGNORECASE)
_ALWAYS, _NEVER = "(min-width: 0px)", "(max-width: 0px)"


async def freeze(tab: Target, top: World) -> None:
    """A frozen page matches `@media (scripting: none)`, so such queries are rewritten."""
    # The compositor hands its animations back in a frame, or draws them where they last were.
    await tab.cdp.send("Animation.setPlaybackRate", playbackRate=0)
    await top.call("nextFrame")
    before = await top.call("scriptingFingerprint")
    await tab.set_frozen(True)
    if await top.call("scriptingFingerprint") != before:
        # With scripts on again, or a canvas that comes back would be laid out as its fallback.
        await tab.set_frozen(False)
        await _settle_scripting_queries(tab.cdp)
        await top.call("idleMoment")
        await tab.set_frozen(True)


async def _settle_scripting_queries(cdp: Commands) -> None:
    """DevTools can rewrite the style sheets of other origins, which a script cannot even read."""
    await asyncio.gather(cdp.send("DOM.enable"), cdp.send("CSS.enable"))
    queries = (await cdp.send("CSS.getMediaQueries"))["medias"]
    placed = [query for query in queries if "range" in query and _SCRIPTING.search(query["text"])]
    # The last first, since each change moves what follows it.
    placed.sort(key=lambda q: (q["range"]["startLine"], q["range"]["startColumn"]), reverse=True)
    for query in placed:
        text = _SCRIPTING.sub(
            lambda found: _ALWAYS if found[1] in {None, "enabled"} else _NEVER, query["text"]
        )
        with contextlib.suppress(DevToolsError):  # a nested query is listed more than once
            await cdp.send(
                "CSS.setMediaText",
                styleSheetId=query["styleSheetId"],
                range=query["range"],
                text=text,
            )
    await asyncio.gather(cdp.send("CSS.disable"), cdp.send("DOM.disable"))
