"""The roles and states that custom elements tell only the accessibility tree."""

import asyncio
import contextlib
from typing import Any

from pagetruth.browser.devtools.cdp import Commands
from pagetruth.browser.devtools.errors import DevToolsError

_SWITCHES = {"checked", "pressed", "expanded", "selected"}
_FLAGS = {"disabled", "required", "readonly"}
_VALUES = {"true": True, True: True, "false": False, False: False, "mixed": "mixed"}


async def internals_of(cdp: Commands, node_ids: list[int]) -> list[dict[str, Any] | None]:
    """For each backend id, the `Internals` of walker/meaning/internals.js."""
    await cdp.send("Accessibility.enable")
    try:
        return await asyncio.gather(*(_internals(cdp, node_id) for node_id in node_ids))
    finally:
        with contextlib.suppress(DevToolsError):  # or the page would keep its tree up to date
            await cdp.send("Accessibility.disable")


async def _internals(cdp: Commands, node_id: int) -> dict[str, Any] | None:
    try:
        tree = await cdp.send(
            "Accessibility.getPartialAXTree", backendNodeId=node_id, fetchRelatives=False
        )
    except DevToolsError:  # removed meanwhile
        return None
    node = next((node for node in tree["nodes"] if not node["ignored"]), None)
    if not node:
        return None
    given = {each["name"]: each["value"].get("value") for each in node.get("properties", [])}
    state = {name: _VALUES[given[name]] for name in _SWITCHES if given.get(name) in _VALUES}
    return {
        "role": node["role"].get("value", ""),
        "name": node.get("name", {}).get("value", ""),
        "state": state | {name: True for name in _FLAGS if given.get(name)},
    }
