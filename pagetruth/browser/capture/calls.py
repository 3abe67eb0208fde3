"""Running the same async code on a page of either of Playwright's two APIs."""

import asyncio
import queue
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Result = TypeVar("Result")

Call = Callable[[Callable[[], Any]], Awaitable[Any]]
"""Makes one call to Playwright and gives its result, whichever of the two APIs the page is of."""
Work = Callable[[Call], Coroutine[Any, Any, Result]]


async def with_async_api(work: Work[Result]) -> Result:
    return await work(lambda function: function())


def with_sync_api(work: Work[Result]) -> Result:
    """Only this thread may touch the page, so it makes the calls that the work asks for."""
    asked: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()

    async def call(function: Callable[[], Any]) -> Any:
        asked.put((function, answer := Future[Any]()))
        return await asyncio.wrap_future(answer)

    with ThreadPoolExecutor(1, "pagetruth") as thread:
        running = thread.submit(asyncio.run, work(call))
        running.add_done_callback(lambda _: asked.put(None))
        interruption = None
        while not running.done():
            try:
                if job := asked.get():
                    _answer(*job)
            except BaseException as error:  # raised when the page has been put back
                interruption = error
    if interruption:
        raise interruption
    return running.result()


def _answer(function: Callable[[], Any], answer: Future[Any]) -> None:
    if answer.set_running_or_notify_cancel():
        try:
            answer.set_result(function())
        except Exception as error:
            answer.set_exception(error)
        except BaseException:  # Ctrl-C, or a test's time limit
            answer.set_exception(InterruptedError())
            raise
