"""Asking an OpenAI-compatible server for paraphrases, each of which is paid for once."""

import contextlib
import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from pagetruth.export.chat.paraphrases import EXAMPLES, PROMPT
from pagetruth.records.errors import InputError, PagetruthError, StorageError

_KEY = "OPENAI_API_KEY"
_CACHE = "paraphrases1.sqlite"
_AT_ONCE, _RETRIES, _SECONDS = 16, 4, 120
_MOST_TOKENS = 1024
"""Room for a model that thinks first."""


class Paraphraser:
    def __init__(self, endpoint: str, model: str) -> None:
        try:
            import openai
        except ImportError:
            raise InputError("--rewrite-with needs openai: pip install openai") from None
        self._endpoint, self._model, self._key = _checked(endpoint), model, _api_key()
        self._client = openai.OpenAI(
            base_url=self._endpoint,
            api_key=self._key or "none",
            max_retries=_RETRIES,
            timeout=openai.Timeout(_SECONDS, connect=10),
        )
        self._path, self._lock = (
            platformdirs.user_cache_path("pagetruth") / _CACHE,
            threading.Lock(),
        )
        with self._caching():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)  # it quotes signed-in pages
            self._cache = sqlite3.connect(self._path, 60, check_same_thread=False)
            self._cache.execute("CREATE TABLE IF NOT EXISTS replies (request PRIMARY KEY, reply)")
        self._threads = ThreadPoolExecutor(_AT_ONCE)

    def replies_to(self, instructions: Iterable[str]) -> dict[str, str]:
        """Unchecked, by instruction."""
        distinct = list(dict.fromkeys(instructions))
        return dict(zip(distinct, self._threads.map(self._reply_to, distinct), strict=True))

    def close(self) -> None:
        """Waits for the requests under way, so that their replies are kept."""
        self._threads.shutdown(cancel_futures=True)
        self._client.close()
        self._cache.close()

    def _reply_to(self, instruction: str) -> str:
        said = [("system", PROMPT)]
        for asked, answer in EXAMPLES.items():
            said += [("user", asked), ("assistant", answer)]
        messages = [{"role": r, "content": text} for r, text in [*said, ("user", instruction)]]
        request = hashlib.sha256(json.dumps([self._endpoint, self._model, messages]).encode())
        with self._caching():
            query = "SELECT reply FROM replies WHERE request = ?"
            if found := self._cache.execute(query, (request.digest(),)).fetchone():
                return str(found[0])
        reply = self._ask(messages)
        with self._caching(), self._cache:
            self._cache.execute("REPLACE INTO replies VALUES (?, ?)", (request.digest(), reply))
        return reply

    def _ask(self, messages: list[Any]) -> str:
        """A reply that was refused or cut short is empty."""
        import openai

        try:
            choice = self._client.chat.completions.create(
                model=self._model, messages=messages, max_completion_tokens=_MOST_TOKENS
            ).choices[0]
            reply = "" if choice.finish_reason == "length" else choice.message.content or ""
            return reply.encode(errors="replace").decode()
        except openai.APIStatusError as error:
            if error.code == "content_filter":
                return ""
            hints = {
                401: f"Set {_KEY}.",
                404: "Check --served-model, and that the URL has its /v1.",
            }
            said = " ".join(error.response.text.split())
            said = said.replace(self._key, _KEY) if self._key else said
            cause = f"answered {error.status_code}: {said[:200]} {hints.get(error.status_code, '')}"
        except openai.APIConnectionError as error:
            cause = f"gave no answer in {_RETRIES + 1} tries: {error.__cause__ or error}."
        # The client passes on a body of any shape.
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            cause = "answered with no chat completion. Check that the URL has its /v1."
        raise PagetruthError(
            f"--rewrite-with {self._endpoint} {cause.strip()} Nothing was exported. The "
            "paraphrases so far are cached, so the same command will not ask for them again."
        )

    @contextlib.contextmanager
    def _caching(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"Cannot keep paraphrases in {self._path}: {error}") from error


def _api_key() -> str:
    key = os.environ.get(_KEY, "").strip()
    if not (key.isascii() and key.isprintable()):  # or the client's error would quote it
        raise InputError(f"{_KEY} has a character that no key has.")
    return key


def _checked(endpoint: str) -> str:
    """The URL goes into export.json, so it must hold no key."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(endpoint)
        is_bare = not ("@" in parts.netloc or parts.query or parts.fragment or parts.port == 0)
        if (
            parts.scheme in {"http", "https"}
            and parts.hostname
            and is_bare
            and endpoint.isprintable()
        ):
            return endpoint.rstrip("/").removesuffix("/chat/completions")
    raise InputError(
        "--rewrite-with takes a URL such as http://localhost:8000/v1, with no password or query. "
        f"A key goes in {_KEY}."
    )
