"""Running the walker in an isolated world, where a page's scripts cannot see or alter it."""

from typing import Any, NamedTuple, Self

from pagetruth.browser.devtools.cdp import Commands
from pagetruth.browser.devtools.errors import DevToolsError
from pagetruth.browser.tab.scripts import bundle

WALKER = "main.js"


class Handle(NamedTuple):
    """A DOM node, to pass to a call."""

    object_id: str


class World:
    """The calls of `walker/main.js`, in one document of one frame."""

    def __init__(self, cdp: Commands, context_id: int, calls_id: str) -> None:
        self.cdp = cdp
        self._context_id = context_id
        self._calls_id = calls_id

    @classmethod
    async def enter(cls, cdp: Commands, frame_id: str, walker: str = WALKER) -> Self:
        created = await cdp.send(
            "Page.createIsolatedWorld", frameId=frame_id, worldName="pagetruth"
        )
        context_id = created["executionContextId"]
        answer = await cdp.send("Runtime.evaluate", expression=bundle(walker), contextId=context_id)
        return cls(cdp, context_id, _result(answer)["objectId"])

    async def call(self, name: str, *arguments: object) -> Any:
        return await self.apply(f"function (...args) {{ return this.{name}(...args) }}", *arguments)

    async def apply(self, function: str, *arguments: object) -> Any:
        answer = await self.cdp.send(
            "Runtime.callFunctionOn",
            objectId=self._calls_id,
            functionDeclaration=function,
            arguments=[
                {"objectId": given.object_id} if isinstance(given, Handle) else {"value": given}
                for given in arguments
            ],
            awaitPromise=True,
            returnByValue=True,
        )
        return _result(answer).get("value")

    async def node(self, backend_node_id: int) -> Handle:
        answer = await self.cdp.send(
            "DOM.resolveNode", backendNodeId=backend_node_id, executionContextId=self._context_id
        )
        return Handle(answer["object"]["objectId"])


def _result(answer: dict[str, Any]) -> dict[str, Any]:
    if problem := answer.get("exceptionDetails"):
        described = problem.get("exception", {}).get("description", problem["text"])
        raise DevToolsError("the walker failed: " + " ".join(described.split()))
    result: dict[str, Any] = answer["result"]
    return result
