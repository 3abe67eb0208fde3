"""Putting questions to a server, so that each reply is paid for once."""

import base64
import functools
import hashlib
import json
import mimetypes
import sys
import threading
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from pagetruth.evaluate.options import MOST_LIST_TOKENS, MOST_TOKENS, Options
from pagetruth.evaluate.questions import Question
from pagetruth.export.chat.server import (
    KeptReplies,
    ModelServer,
    PermanentError,
    Reply,
    ServerError,
)
from pagetruth.export.contact_sheet import lot_of
from pagetruth.records.errors import InputError, PagetruthError
from pagetruth.store.progress import with_progress

_KEPT = "replies1.sqlite"
_RETRIES, _SECONDS = 4, 600
_FAILURES_IN_A_ROW = 8
_LOG_EVERY = 100
"""The rows between two lines of progress, where there is no terminal for a bar."""


class Asker:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.server = ModelServer(
            "--endpoint", options.endpoint, options.served_model, _RETRIES, _SECONDS
        )
        self._kept = KeptReplies(options.output / _KEPT)
        self._digest = functools.cache(lambda path: hashlib.sha256(_read(path)).hexdigest())
        self.failure = ""
        """What the server last did wrong."""

    def ask(self, questions: list[Question]) -> list[Reply | None]:
        """None where the server failed."""
        missing = self._missing(questions)
        if kept := len(questions) - len(missing):
            print(
                f"{kept:,} of {len(questions):,} replies are kept from an earlier run. If "
                f"{self.server.model} has changed since, give a new --output.",
                file=sys.stderr,
            )
        self._ask_all(missing := self._distinct(missing))
        # A second try, shuffled, so that a few screens that always fail do not hold up the rest.
        self._ask_all(sorted(self._missing(missing), key=lambda q: lot_of(q.facts.id)))
        return [self._recall(question) for question in questions]

    def close(self) -> None:
        self.server.close()
        self._kept.close()

    def _missing(self, questions: list[Question]) -> list[Question]:
        return [question for question in questions if self._recall(question) is None]

    def _distinct(self, questions: list[Question]) -> list[Question]:
        """Equal requests are sent once."""
        return list({self._key(question): question for question in questions}.values())

    def _ask_all(self, questions: list[Question]) -> None:
        """Gives up when the server seems to be down."""
        if not questions:
            return
        stop, failures, total = threading.Event(), 0, len(questions)
        # Its threads are daemons, so that a second Ctrl-C need not wait for them.
        pool = ThreadPool(min(self._options.concurrency, total))
        try:
            results = pool.imap_unordered(lambda q: self._ask_one(q, stop), questions)
            for done, is_answered in enumerate(with_progress(results, "Asking", total), 1):
                failures = 0 if is_answered else failures + 1
                if is_answered and done % _LOG_EVERY == 0 and not sys.stderr.isatty():
                    print(f"Asked {done:,} of {total:,}.", file=sys.stderr)
                if failures >= _FAILURES_IN_A_ROW:
                    stop.set()
        except KeyboardInterrupt:
            print("Waiting for the replies under way. Ctrl-C again drops them.", file=sys.stderr)
            raise
        finally:
            stop.set()
            pool.close()
            pool.join()

    def _ask_one(self, question: Question, stop: threading.Event) -> bool:
        if stop.is_set():
            return False
        limit = self._limit(question)
        try:
            reply = self.server.ask(self._messages(question), max_tokens=limit, temperature=0)
        except PermanentError as error:
            stop.set()
            raise PagetruthError(f"{self.server.url} {error}") from None
        except ServerError as error:
            self.failure = f"{self.server.url} {error}"
            return False
        self._kept.put(self._key(question), json.dumps([reply.text, reply.is_cut and limit]))
        return True

    def _recall(self, question: Question) -> Reply | None:
        """A reply that was cut is asked for again once the limit is higher."""
        if (kept := self._kept.get(self._key(question))) is None:
            return None
        text, cut_at = json.loads(kept)
        return None if 0 < cut_at < self._limit(question) else Reply(text, bool(cut_at))

    def _limit(self, question: Question) -> int:
        default = MOST_LIST_TOKENS if question.facts.task == "list" else MOST_TOKENS
        return self._options.max_tokens or default

    def _key(self, question: Question) -> bytes:
        asked = [question.system, self._prompt(question), *map(self._digest, question.images)]
        whole = json.dumps([self.server.url, self.server.model, *asked])
        return hashlib.sha256(whole.encode()).digest()

    def _prompt(self, question: Question) -> str:
        return "\n".join(filter(None, [question.prompt, self._options.hint]))

    def _messages(self, question: Question) -> list[Any]:
        images = [{"type": "image_url", "image_url": {"url": _inline(p)}} for p in question.images]
        content = [*images, {"type": "text", "text": self._prompt(question)}]
        system = [{"role": "system", "content": question.system}] if question.system else []
        return [*system, {"role": "user", "content": content}]


def _inline(path: Path) -> str:
    kind = mimetypes.guess_type(path.name)[0] or f"image/{path.suffix[1:]}"
    return f"data:{kind};base64,{base64.b64encode(_read(path)).decode()}"


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
