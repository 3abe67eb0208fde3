"""Which of a page's failed subresources affect its screenshot."""

import re

from pagetruth.browser.devtools.cdp import CDPSession
from pagetruth.browser.tab.parts import DATA, Part, Parts
from pagetruth.browser.tab.world import World
from pagetruth.net.proxy import PageProxy
from pagetruth.records.outcomes import Reason

_WALKER = "settle/missed.js"
_PLACED = {"Document", "Image"}
_NAMED, _URL_LENGTH = 20, 300
_PRIVATE = re.compile(r"[?#;].*|(?<=://)[^/?#]*@")


async def missing_among(
    parts: Parts, cdp: CDPSession, proxy: PageProxy, top: World, frame_id: str
) -> list[Part]:
    failed = await _without_dead_hosts(parts.failed, proxy)
    shown: dict[str, bool | None] = {}
    if urls := [part.first_url for part in failed if part.kind in _PLACED]:
        world = await World.enter(cdp, frame_id, _WALKER)
        shown = dict(zip(urls, await world.call("wouldShow", urls), strict=True))
    lacks_code = any(part.kind in {"Script", *DATA} for part in failed)
    is_empty = lacks_code and await top.call("isWithheld")

    def matters(part: Part) -> bool:
        if (is_shown := shown.get(part.first_url)) is not None:
            return is_shown
        if part.kind in DATA and part.is_late:  # it may be a long poll
            return is_empty and parts.is_needed(part)
        return parts.is_needed(part) or (is_empty and part.kind == "Script" and part.is_in_markup)

    missing = list(filter(matters, failed))
    parts.mattered.update(part.url for part in missing)
    return missing


def named(parts: list[Part]) -> list[str]:
    """The first of their URLs, without passwords, parameters and queries, which can hold keys."""
    urls = (_PRIVATE.sub("", part.first_url)[:_URL_LENGTH] for part in parts)
    return list(dict.fromkeys(urls))[:_NAMED]


async def _without_dead_hosts(failed: list[Part], proxy: PageProxy) -> list[Part]:
    """A host that has never taken a connection gives visitors nothing either."""
    connector, kept, silent = proxy.connector, [], []
    for part in failed:
        if not (origin := part.origin):
            continue
        error = proxy.failures.get(origin.endpoint)
        if part.reply.status:
            kept.append(part)
        elif error and error.reason is Reason.ADDRESS_BLOCKED:
            continue
        elif origin.endpoint in connector.reached:
            kept.append(part)
        elif error.is_silent if error else part.is_late:
            silent.append(part)
    return kept + silent if silent and await connector.is_network_down(proxy.failed_at) else kept
