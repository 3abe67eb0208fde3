"""The browser's own pipe. What is not for our sessions is passed on to Playwright."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Browser

from pagetruth.browser.devtools.cdp import CDPSession, Message
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.handover import FIRST_NUMBER, handover, receive_ends
from pagetruth.browser.devtools.wire import Wire, decode


class DevTools:
    """The connection to one browser. `launch` makes it."""

    browser: Browser
    _own: CDPSession

    def __init__(self) -> None:
        self.is_lost = False
        self._root = CDPSession(self, "")
        self._sessions: dict[str, CDPSession] = {}
        self._wires: list[Wire] = []
        self._browser_wire = Wire(self._deliver, self.give_up)
        self._driver_wire = Wire(lambda _: None, self.give_up)

    @classmethod
    async def launch(
        cls,
        start: Callable[..., Awaitable[Browser]],
        options: dict[str, Any],
        profile: Path | None = None,
    ) -> Self:
        """`start` is Playwright's `launch`, or takes the same options. `profile` is a folder."""
        devtools = cls()
        try:
            with handover(str(options["executable_path"]), profile) as (launcher, listener):
                joining = asyncio.ensure_future(devtools._join(listener))
                try:
                    devtools.browser = await start(**options | {"executable_path": launcher})
                finally:
                    joining.cancel()
            if not devtools._wires:
                raise DevToolsError("only a browser that the crawl itself launches can be used")
            # Playwright would hear of the pages attached to the root, and detach them.
            answer = await devtools._root.send("Target.attachToBrowserTarget")
        except BaseException:
            devtools.give_up()
            raise
        devtools._own = devtools._session(answer)
        devtools._own.on(
            "Target.detachedFromTarget", lambda event: devtools._end(event["sessionId"])
        )
        return devtools

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        return await self._own.send(method, **params)

    async def attach(self, target_id: str) -> CDPSession:
        answer = await self.send("Target.attachToTarget", targetId=target_id, flatten=True)
        return self._session(answer)

    def to_browser(self, message: bytes) -> None:
        self._browser_wire.send(message)

    def give_up(self) -> None:
        """The browser or its driver has gone or hangs. End all that waits for it."""
        self.is_lost = True
        self._root.end()
        for session_id in list(self._sessions):
            self._end(session_id)
        while self._wires:
            self._wires.pop().close()

    async def _join(self, listener: socket.socket) -> None:
        ends = await receive_ends(listener)
        self._wires.append(await self._driver_wire.open(ends.to_driver))
        self._wires.append(await self._browser_wire.open(ends.browser))
        self._wires.append(await Wire(self.to_browser, self.give_up).open(ends.from_driver))

    def _session(self, attached: dict[str, Any]) -> CDPSession:
        session = self._sessions[attached["sessionId"]] = CDPSession(self, attached["sessionId"])
        return session

    def _deliver(self, text: bytes) -> None:
        message = decode(text, Message)
        if session := self._sessions.get(message.session_id):
            session.receive(message)
        elif message.id < FIRST_NUMBER:
            self._driver_wire.send(text)
        elif not message.session_id:
            self._root.receive(message)

    def _end(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            session.end()
