"""Commands and events of the DevTools protocol."""

import asyncio
import contextlib
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Protocol, TypeVar

import msgspec

from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.devtools.handover import FIRST_NUMBER
from pagetruth.browser.devtools.wire import decode

Answer = TypeVar("Answer")
Listener = Callable[[dict[str, Any]], Coroutine[Any, Any, None] | None]


class Pipe(Protocol):
    is_lost: bool

    def to_browser(self, message: bytes) -> None: ...


class Message(msgspec.Struct, rename="camel"):
    id: int = 0
    session_id: str = ""
    method: str = ""
    params: msgspec.Raw = msgspec.Raw(b"{}")
    result: msgspec.Raw = msgspec.Raw(b"{}")
    error: dict[str, Any] | None = None


class Commands(ABC):
    """Sends DevTools commands, which is all that labelling a page needs."""

    async def send(self, method: str, **params: object) -> dict[str, Any]:
        return await self.ask(dict[str, Any], method, **params)

    @abstractmethod
    async def ask(self, kind: type[Answer], method: str, **params: object) -> Answer:
        """Like `send`, but decodes only the parts of the answer that `kind` has."""


class CDPSession(Commands):
    """The commands and events of one page, or of the browser."""

    def __init__(self, devtools: Pipe, session_id: str) -> None:
        self.devtools = devtools
        self._address = {"sessionId": session_id} if session_id else {}
        self._has_ended = False
        self._numbers = itertools.count(FIRST_NUMBER)
        self._waiting: dict[int, asyncio.Future[Message]] = {}
        self._listeners: dict[str, list[Listener]] = {}
        self._tasks: set[asyncio.Future[None]] = set()

    def on(self, method: str, listener: Listener) -> Callable[[], None]:
        """Returns a function that unsubscribes."""
        self._listeners.setdefault(method, []).append(listener)
        return lambda: self._listeners[method].remove(listener)

    async def ask(self, kind: type[Answer], method: str, **params: object) -> Answer:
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

    def receive(self, message: Message) -> None:
        if message.id in self._waiting and not self._waiting[message.id].done():
            self._waiting[message.id].set_result(message)
        elif listeners := self._listeners.get(message.method):
            event = decode(message.params, dict[str, Any])
            for work in filter(None, [listener(event) for listener in list(listeners)]):
                self.start(work)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Run a background task, which is cancelled when the page goes."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Future[None]) -> None:
        self._tasks.discard(task)
        # The page may go while a listener is at work, or before it has begun.
        with contextlib.suppress(DevToolsError, asyncio.CancelledError):
            task.result()

    def end(self) -> None:
        """Fail all pending commands, and tell listeners as for a crash."""
        self._has_ended = True
        self.receive(Message(method="Inspector.targetCrashed"))
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(Message(error={"message": "Target closed"}))
        for task in self._tasks:
            task.cancel()
