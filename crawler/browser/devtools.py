"""DevTools sessions on the browser's own pipe. What is not for them is passed on to Playwright."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Self, TypeVar

import msgspec
from playwright.async_api import Browser

from crawler.browser.handover import Handover
from crawler.browser.wire import Wire, decode

Answer = TypeVar("Answer")
Listener = Callable[[dict[str, Any]], Coroutine[Any, Any, None] | None]

_FIRST_NUMBER = 10**9
"""Playwright numbers its commands from 1."""


class DevToolsError(Exception):
    """The browser refused a command, as it does when a frame or a page has gone."""


class _Message(msgspec.Struct, rename="camel"):
    id: int = 0
    session_id: str = ""
    method: str = ""
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"{}")
    error: dict[str, Any] | None = None


class Session:
    """The commands and events of one page, or of the browser."""

    def __init__(self, devtools: "DevTools", session_id: str) -> None:
        self.devtools = devtools
        self._address = {"sessionId": session_id} if session_id else {}
        self._has_ended = False
        self._numbers = itertools.count(_FIRST_NUMBER)
        self._waiting: dict[int, asyncio.Future[_Message]] = {}
        self._listeners: dict[str, Listener] = {}
        self._tasks: set[asyncio.Future[None]] = set()

    def on(self, method: str, listener: Listener) -> None:
        self._listeners[method] = listener

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        return await self.ask(dict[str, Any], method, **params)

    async def ask(self, kind: type[Answer], method: str, **params: object) -> Answer:
        """Like `send`, but decodes only the parts of the answer that `kind` has."""
        if self._has_ended or self.devtools.is_lost:
            raise DevToolsError(f"{method}: Target closed")
        number = next(self._numbers)
        waiting = self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            command = {"id": number, "method": method, "params": params, **self._address}
            self.devtools.to_browser(msgspec.json.encode(command))
            answer = await waiting
        finally:
            del self._waiting[number]
        if answer.error:
            raise DevToolsError(f"{method}: {answer.error.get('message')}")
        return decode(answer.result, kind)

    def receive(self, message: _Message) -> None:
        if message.id in self._waiting and not self._waiting[message.id].done():
            self._waiting[message.id].set_result(message)
        elif (listener := self._listeners.get(message.method)) and (
            work := listener(decode(message.params, dict[str, Any]))
        ):
            task = asyncio.ensure_future(_unless_gone(work))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def end(self) -> None:
        """The page has gone. Listeners hear of it as they do of a crash."""
        self._has_ended = True
        self.receive(_Message(method="Inspector.targetCrashed"))
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(_Message(error={"message": "Target closed"}))
        for task in self._tasks:
            task.cancel()


class DevTools:
    """The connection to one browser. `launch` makes it."""

    browser: Browser
    _own: Session

    def __init__(self) -> None:
        self.is_lost = False
        self._root = Session(self, "")
        self._sessions: dict[str, Session] = {}
        self._wires: list[Wire] = []
        self._browser_wire = Wire(self._deliver, self.give_up)
        self._driver_wire = Wire(lambda _: None, self.give_up)

    @classmethod
    async def launch(
        cls, start: Callable[..., Awaitable[Browser]], options: dict[str, Any]
    ) -> Self:
        """`start` is Playwright's `launch`, or takes the same options."""
        devtools = cls()
        try:
            with Handover(str(options["executable_path"])) as handover:
                joining = asyncio.ensure_future(devtools._join(handover))
                try:
                    devtools.browser = await start(
                        **options | {"executable_path": handover.launcher}
                    )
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

    async def attach(self, target_id: str) -> Session:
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

    async def _join(self, handover: Handover) -> None:
        ends = await handover.ends()
        self._wires.append(await self._driver_wire.open(ends.to_driver))
        self._wires.append(await self._browser_wire.open(ends.browser))
        self._wires.append(await Wire(self.to_browser, self.give_up).open(ends.from_driver))

    def _session(self, attached: dict[str, Any]) -> Session:
        session = self._sessions[attached["sessionId"]] = Session(self, attached["sessionId"])
        return session

    def _deliver(self, text: bytes) -> None:
        message = decode(text, _Message)
        if session := self._sessions.get(message.session_id):
            session.receive(message)
        elif message.id < _FIRST_NUMBER:
            self._driver_wire.send(text)
        elif not message.session_id:
            self._root.receive(message)

    def _end(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            session.end()


async def _unless_gone(work: Coroutine[Any, Any, None]) -> None:
    with contextlib.suppress(DevToolsError):
        await work
