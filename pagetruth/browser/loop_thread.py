"""An event loop in a thread, for blocking code that uses the browser."""

import asyncio
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class LoopThread:
    """`on_close` runs in the loop when this is closed or collected, or the program ends."""

    def __init__(self, on_close: Callable[[], Awaitable[None]]) -> None:
        loop = self._loop = asyncio.new_event_loop()
        stopping: asyncio.Future[None] = loop.create_future()

        async def serve() -> None:
            await stopping
            await on_close()

        def run() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(serve())

        def stop() -> None:
            loop.call_soon_threadsafe(stopping.set_result, None)
            if thread is not threading.current_thread():
                thread.join()

        thread = threading.Thread(target=run, daemon=True, name="pagetruth")
        thread.start()
        self._finalizer = weakref.finalize(self, stop)

    @property
    def is_closed(self) -> bool:
        return not self._finalizer.alive

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return running.result()
        finally:
            running.cancel()  # after Ctrl-C

    def close(self) -> None:
        self._finalizer()
