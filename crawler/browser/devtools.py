"""DevTools sessions that Playwright carries as text and does not read.

A Playwright page costs a copy of each request's events in the driver, and each large answer is
walked through twice in Python. Pages made here cost neither, and need no debugging port.
"""

import asyncio
import contextlib
import itertools
import re
from collections.abc import Callable, Coroutine
from typing import Any, Self, TypeVar

import msgspec
from playwright.async_api import Browser, CDPSession

Answer = TypeVar("Answer")
Listener = Callable[[dict[str, Any]], Coroutine[Any, Any, None] | None]

_ESCAPE = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


class DevToolsError(Exception):
    """The browser refused a command, as it does when a frame or a page has gone."""


class _Message(msgspec.Struct):
    id: int | None = None
    method: str = ""
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"{}")
    error: dict[str, Any] | None = None


_decode_message = msgspec.json.Decoder(_Message).decode


def _decode(raw: msgspec.Raw, kind: type[Answer]) -> Answer:
    try:
        return msgspec.json.decode(raw, type=kind)
    except msgspec.DecodeError:  # a page's text may hold half of a surrogate pair
        return msgspec.json.decode(_without_lone_surrogates(bytes(raw)), type=kind)


class Session:
    """One page's commands and events."""

    def __init__(self, devtools: "DevTools", session_id: str) -> None:
        self.devtools = devtools
        self._id = session_id
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[_Message]] = {}
        self._listeners: dict[str, Listener] = {}
        self._tasks: set[asyncio.Future[None]] = set()

    def on(self, method: str, listener: Listener) -> None:
        self._listeners[method] = listener

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        return await self.ask(dict[str, Any], method, **params)

    async def ask(self, kind: type[Answer], method: str, **params: object) -> Answer:
        """Like `send`, but decodes only the parts of the answer that `kind` has."""
        number = next(self._numbers)
        waiting = self._waiting[number] = asyncio.get_running_loop().create_future()
        message = msgspec.json.encode({"id": number, "method": method, "params": params}).decode()
        try:
            await self.devtools.send(
                "Target.sendMessageToTarget", sessionId=self._id, message=message
            )
            answer = await waiting
        finally:
            del self._waiting[number]
        if answer.error:
            raise DevToolsError(f"{method}: {answer.error.get('message')}")
        return _decode(answer.result, kind)

    def receive(self, text: str) -> None:
        try:
            message = _decode_message(text)
        except msgspec.DecodeError:
            message = _decode_message(_without_lone_surrogates(text.encode(errors="replace")))
        if message.id in self._waiting and not self._waiting[message.id].done():
            self._waiting[message.id].set_result(message)
        elif (listener := self._listeners.get(message.method)) and (
            work := listener(_decode(message.params, dict[str, Any]))
        ):
            task = asyncio.ensure_future(_unless_gone(work))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def end(self) -> None:
        """The page has gone. Listeners hear of it as they do of a crash."""
        self.receive('{"method": "Inspector.targetCrashed"}')
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(_Message(error={"message": "Target closed"}))
        for task in self._tasks:
            task.cancel()


class DevTools:
    """The browser's own session, which carries those of its pages."""

    def __init__(self, browser: Browser, carrier: CDPSession) -> None:
        self.browser = browser
        self.is_lost = False
        self._carrier = carrier
        self._sending: set[asyncio.Future[Any]] = set()
        self._sessions: dict[str, Session] = {}
        carrier.on("Target.receivedMessageFromTarget", self._deliver)
        carrier.on("Target.detachedFromTarget", lambda event: self._end(event["sessionId"]))
        browser.on("disconnected", lambda _: self.give_up())

    @classmethod
    async def connect(cls, browser: Browser) -> Self:
        return cls(browser, await browser.new_browser_cdp_session())

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        if self.is_lost:
            raise DevToolsError("the browser has been closed")
        sending = asyncio.ensure_future(self._carrier.send(method, params))
        self._sending.add(sending)
        try:
            await asyncio.wait([sending])
            return sending.result()
        except asyncio.CancelledError:
            if sending.cancel() or not self.is_lost:
                raise
            raise DevToolsError("the browser has been closed") from None
        except Exception as error:  # a dead driver gives a bare Exception
            raise DevToolsError(str(error)) from None
        finally:
            self._sending.discard(sending)

    def give_up(self) -> None:
        """The browser or its driver has gone or hangs. End all that waits for it."""
        self.is_lost = True
        for sending in self._sending:
            sending.cancel()
        for session_id in list(self._sessions):
            self._end(session_id)

    async def attach(self, target_id: str) -> Session:
        answer = await self.send("Target.attachToTarget", targetId=target_id, flatten=False)
        session = self._sessions[answer["sessionId"]] = Session(self, answer["sessionId"])
        return session

    def _deliver(self, event: dict[str, Any]) -> None:
        if session := self._sessions.get(event["sessionId"]):
            session.receive(event["message"])

    def _end(self, session_id: str) -> None:
        if session := self._sessions.pop(session_id, None):
            session.end()


async def _unless_gone(work: Coroutine[Any, Any, None]) -> None:
    with contextlib.suppress(DevToolsError):
        await work


def _without_lone_surrogates(text: bytes) -> bytes:
    return _ESCAPE.sub(lambda found: rb"\ufffd" if found[1] else found[0], text)
