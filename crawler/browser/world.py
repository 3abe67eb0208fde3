"""Running the walker in an isolated world, where a page's scripts cannot see or bend it."""

from typing import Any, Self

from playwright.async_api import CDPSession

from crawler.browser.scripts import bundle
from crawler.failures import PageError
from pagestore.outcomes import Reason


class World:
    """The exports of `walker/main.js`, in one document of one frame."""

    def __init__(self, session: CDPSession, exports_id: str) -> None:
        self._session = session
        self._exports_id = exports_id

    @classmethod
    async def enter(cls, session: CDPSession, frame_id: str) -> Self:
        created = await session.send(
            "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "pagetruth"}
        )
        answer = await session.send(
            "Runtime.evaluate",
            {"expression": bundle("main.js"), "contextId": created["executionContextId"]},
        )
        return cls(session, _result(answer)["objectId"])

    async def call(self, name: str, *arguments: object) -> Any:
        answer = await self._session.send(
            "Runtime.callFunctionOn",
            {
                "objectId": self._exports_id,
                "functionDeclaration": f"function (...args) {{ return this.{name}(...args) }}",
                "arguments": [{"value": argument} for argument in arguments],
                "awaitPromise": True,
                "returnByValue": True,
            },
        )
        return _result(answer).get("value")


def _result(answer: dict[str, Any]) -> dict[str, Any]:
    if problem := answer.get("exceptionDetails"):
        described = problem.get("exception", {}).get("description", problem["text"])
        raise PageError(Reason.CAPTURE_ERROR, "the walker failed: " + " ".join(described.split()))
    result: dict[str, Any] = answer["result"]
    return result
