"""A model behind an OpenAI-compatible server, and a file that keeps its replies."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pagetruth.records.errors import InputError, PagetruthError, StorageError

_KEY = "OPENAI_API_KEY"
_HINTS = {
    401: f"Set {_KEY}.",
    403: f"Check {_KEY}.",
    404: "Check --served-model, and that the URL has its /v1.",
}
_PERMANENT_STATUSES = {401, 402, 403, 404, 405}
_PERMANENT_CODES = {"model_not_found", "insufficient_quota"}
_SHORTEST_SECRET = 8
"""A local server's dummy key, such as `1`, may also be a part of an honest reply."""


class Reply(NamedTuple):
    text: str
    is_cut: bool = False
    """By the limit on tokens."""


class ServerError(PagetruthError):
    """A request got no reply, even when tried again."""


class PermanentError(ServerError):
    """No other request would get one either."""


class FilteredError(ServerError):
    """The server's content filter refused this request."""


class ModelServer:
    def __init__(self, flag: str, url: str, model: str, retries: int, seconds: float) -> None:
        """`flag` is the option that gave the URL."""
        try:
            import openai
        except ImportError:
            raise InputError(f"{flag} needs openai: pip install openai") from None
        self.url, self.model, self._key = _checked(flag, url), model, _api_key()
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            max_retries=retries,
            timeout=openai.Timeout(seconds, connect=10),
        )
        self._refused: set[str] = set()

    def ask(self, messages: list[Any], **parameters: Any) -> Reply:
        import openai

        kind = ServerError
        try:
            choice = self._complete(messages, parameters)
            if choice.finish_reason == "content_filter":
                raise FilteredError("withheld its reply by a content filter.")
            if choice.finish_reason in {"error", "abort"}:
                raise ServerError(f"ended its reply with {choice.finish_reason}.")
            text = _text_of(choice.message).encode(errors="replace").decode()
            text = self._hidden(text) if len(self._key) >= _SHORTEST_SECRET else text
            return Reply(text, choice.finish_reason == "length")
        except openai.APIStatusError as error:
            status, said = error.status_code, self._hidden(" ".join(error.response.text.split()))
            cause = f"answered {status}: {said[:200]} {_HINTS.get(status, '')}".strip()
            if error.code == "content_filter":
                kind = FilteredError
            elif status in _PERMANENT_STATUSES or error.code in _PERMANENT_CODES:
                kind = PermanentError
        except openai.APIConnectionError as error:
            tries = self._client.max_retries + 1
            cause = f"gave no answer in {tries} tries: {error.__cause__ or error}."
        # The client passes on a body of any shape.
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            cause = "answered with no chat completion. Check that the URL has its /v1."
        raise kind(cause)

    def close(self) -> None:
        self._client.close()

    def _complete(self, messages: list[Any], parameters: dict[str, Any]) -> Any:
        """OpenAI's reasoning models refuse, by name, two parameters that other servers need."""
        import openai

        sent = {name: value for name, value in parameters.items() if name not in self._refused}
        if "max_tokens" in parameters.keys() - sent.keys():
            sent["max_completion_tokens"] = parameters["max_tokens"]
        try:
            create = self._client.chat.completions.create
            return create(model=self.model, messages=messages, **sent).choices[0]
        except openai.BadRequestError as error:
            is_spare = error.param in sent.keys() & {"max_tokens", "temperature"}
            if not (is_spare and str(error.code).startswith("unsupported")):
                raise
            self._refused.add(str(error.param))
        return self._complete(messages, parameters)

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, _KEY) if self._key else text


class KeptReplies:
    """Each reply is on disk when `put` returns. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        with self._using():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)  # it quotes signed-in pages
            self._file = sqlite3.connect(path, 60, check_same_thread=False)
            self._file.execute("CREATE TABLE IF NOT EXISTS replies (request PRIMARY KEY, reply)")

    def get(self, request: bytes) -> str | None:
        with self._using():
            query = "SELECT reply FROM replies WHERE request = ?"
            found = self._file.execute(query, (request,)).fetchone()
        return str(found[0]) if found else None

    def put(self, request: bytes, reply: str) -> None:
        with self._using(), self._file:
            self._file.execute("REPLACE INTO replies VALUES (?, ?)", (request, reply))

    def close(self) -> None:
        with self._using():
            self._file.close()

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"Cannot keep replies in {self._path}: {error}") from error


def _text_of(message: Any) -> str:
    """A server may have taken tool calls out of the text. They are put back."""
    calls = [
        json.dumps({"name": call.function.name, "arguments": call.function.arguments})
        for call in message.tool_calls or []
    ]
    return "\n".join(filter(None, [message.content or message.refusal, *calls]))


def _api_key() -> str:
    key = os.environ.get(_KEY, "").strip()
    if not (key.isascii() and key.isprintable()):  # or the client's error would quote it
        raise InputError(f"{_KEY} has a character that no key has.")
    return key


def _checked(flag: str, url: str) -> str:
    """The URL goes into export.json and into reports, so it must hold no key."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        is_bare = not ("@" in parts.netloc or parts.query or parts.fragment or parts.port == 0)
        if parts.scheme in {"http", "https"} and parts.hostname and is_bare and url.isprintable():
            return url.rstrip("/").removesuffix("/chat/completions")
    raise InputError(
        f"{flag} takes a URL such as http://localhost:8000/v1, with no password or query. "
        f"A key goes in {_KEY}."
    )
