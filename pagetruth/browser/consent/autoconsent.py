"""Running the autoconsent add-on, which knows the settings dialogs of many consent platforms."""

import asyncio
import contextlib
from typing import Any

from pagetruth.browser.consent.addon import Autoconsent
from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.world import World

_LIMIT_SECONDS = 8
_POLL_SECONDS = 0.05
_CONFIG = {
    "enabled": True,
    "autoAction": "optOut",
    "detectRetries": 0,
    "isMainWorld": False,
    # Guessing and hiding are left to the crawl's own handling, which follows.
    "enableCosmeticRules": False,
    "enableHeuristicDetection": False,
    "enablePrehide": False,
}
_START = """function (config, rules) {
  this.outbox = [];
  window.autoconsentSendMessage = async (message) => { this.outbox.push(message) };
  %s;
  autoconsentReceiveMessage({ type: "initResp", config, rules: JSON.parse(rules) });
}"""


async def opt_out(cdp: CDPSession, worlds: list[World], addon: Autoconsent) -> bool:
    """Whether it opted out. The first world is the top document's."""
    runs = [_run(cdp, world, addon, world is worlds[0]) for world in worlds]
    return any(await asyncio.gather(*runs))


async def _run(cdp: CDPSession, world: World, addon: Autoconsent, is_top: bool) -> bool:
    with contextlib.suppress(DevToolsError, TimeoutError):
        async with asyncio.timeout(_LIMIT_SECONDS):
            await world.apply(_START % addon.script, _CONFIG, addon.rules)
            while True:
                for message in await world.apply("function () { return this.outbox.splice(0) }"):
                    if message["type"] == "optOutResult":
                        return bool(message["result"])
                    if message.get("state", {}).get("lifecycle") == "nothingDetected":
                        return False
                    if message["type"] == "eval":
                        await _answer(cdp, world, message, is_top)
                await asyncio.sleep(_POLL_SECONDS)
    return False


async def _answer(cdp: CDPSession, world: World, request: dict[str, Any], is_top: bool) -> None:
    """Some rules ask the platform's own script, which lives in the page's world."""
    result = False
    if is_top:
        answer = await cdp.send(
            "Runtime.evaluate", expression=f"!!({request['code']})", returnByValue=True
        )
        result = answer["result"].get("value") is True
    reply = {"type": "evalResp", "id": request["id"], "result": result}
    await world.apply("function (reply) { autoconsentReceiveMessage(reply) }", reply)
