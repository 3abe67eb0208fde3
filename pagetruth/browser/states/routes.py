"""Finding the routes that only a script knows, from where presses tried to go."""

import contextlib

from pagetruth.browser.capture.redaction import Redactor
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.session.gate import NetworkGate
from pagetruth.browser.session.session import Session
from pagetruth.net.urls import internal_links, parse_url
from pagetruth.records.record import Record

_MAX_ROWS = 4
_PRESS_TIME = 500


async def add_pressed_routes(record: Record, session: Session, gate: NetworkGate) -> None:
    """Press a row of each list. This comes last, since a router may draw a route it is refused."""
    gate.stop_scripts()
    top, frame = session.top, session.tab.frame_id
    with contextlib.suppress(DevToolsError):
        for _ in range(_MAX_ROWS):
            if not await top.call("pressRow"):
                break
            await session.settle(_PRESS_TIME, frame)
            if await top.call("triedToLeave"):
                await top.call("recallRoute")
                await session.settle(_PRESS_TIME, frame)
        if found := await top.call("refusedRoutes"):
            redactor = Redactor(await session.tab.secrets())
            plain = [url for url in found if redactor.text(url) == url]
            record.links = internal_links(parse_url(record.final_url), record.links + plain)
            if session.page.is_nofollow:
                record.nofollow = record.links
