"""An OpenAI-compatible server on loopback that answers requests in batches."""

import base64
import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

import flask
from waitress.server import create_server

from benchmarks.support import is_listening, wait_until

BATCH = 32
_PATIENCE = 0.2
"""Seconds to wait for a batch to fill."""


class Question(NamedTuple):
    image: bytes
    prompt: str


Answerer = Callable[[list[Question]], list[str]]


@contextlib.contextmanager
def serving(answer: Answerer, port: int) -> Iterator[str]:
    """Yields the endpoint."""
    waiting = queue.SimpleQueue[tuple[Question, Future[str]]]()
    app = flask.Flask(__name__)

    @app.post("/v1/chat/completions")
    def complete() -> dict[str, Any]:
        parts = {part["type"]: part for part in flask.request.get_json()["messages"][-1]["content"]}
        image = base64.b64decode(parts["image_url"]["image_url"]["url"].partition(",")[2])
        waiting.put((Question(image, parts["text"]["text"]), reply := Future[str]()))
        message = {"role": "assistant", "content": reply.result()}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    def work() -> None:
        while True:
            batch = [waiting.get()]
            with contextlib.suppress(queue.Empty):
                while len(batch) < BATCH:
                    batch.append(waiting.get(timeout=_PATIENCE))
            try:
                texts = answer([question for question, _ in batch])
            except Exception as error:
                for _, reply in batch:
                    reply.set_exception(error)
            else:
                for (_, reply), text in zip(batch, texts, strict=True):
                    reply.set_result(text)

    server = create_server(app, host="127.0.0.1", port=port, threads=BATCH)
    for target in (work, server.run):
        threading.Thread(target=target, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.close()
        wait_until(lambda: not is_listening(port))  # its loop holds the socket until it wakes
