"""Running a blocking call that may hang, such as to a store or DNS, in its own thread."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Given = TypeVarTuple("Given")


def in_own_thread(step: Callable[[*Given], Result], *arguments: *Given) -> asyncio.Future[Result]:
    """Unlike a pool's, such a thread keeps no other step waiting, nor the process from ending."""
    result: Future[Result] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(step(*arguments))
            except BaseException as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)
