"""Asking an OpenAI-compatible server for paraphrases, each of which is paid for once."""

import hashlib
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import platformdirs

from pagetruth.export.chat.paraphrases import EXAMPLES, PROMPT
from pagetruth.export.chat.server import FilteredError, KeptReplies, ModelServer, ServerError
from pagetruth.records.errors import PagetruthError

_CACHE = "paraphrases1.sqlite"
_AT_ONCE, _RETRIES, _SECONDS = 16, 4, 120
_MOST_TOKENS = 1024
"""Room for a model that thinks first."""


class Paraphraser:
    def __init__(self, endpoint: str, model: str) -> None:
        self._server = ModelServer("--rewrite-with", endpoint, model, _RETRIES, _SECONDS)
        self._kept = KeptReplies(platformdirs.user_cache_path("pagetruth") / _CACHE)
        self._threads = ThreadPoolExecutor(_AT_ONCE)

    def replies_to(self, instructions: Iterable[str]) -> dict[str, str]:
        """Unchecked, by instruction."""
        distinct = list(dict.fromkeys(instructions))
        return dict(zip(distinct, self._threads.map(self._reply_to, distinct), strict=True))

    def close(self) -> None:
        """Waits for the requests under way, so that their replies are kept."""
        self._threads.shutdown(cancel_futures=True)
        self._server.close()
        self._kept.close()

    def _reply_to(self, instruction: str) -> str:
        said = [("system", PROMPT)]
        for asked, answer in EXAMPLES.items():
            said += [("user", asked), ("assistant", answer)]
        messages = [{"role": r, "content": text} for r, text in [*said, ("user", instruction)]]
        whole = json.dumps([self._server.url, self._server.model, messages])
        request = hashlib.sha256(whole.encode()).digest()
        if (reply := self._kept.get(request)) is None:
            self._kept.put(request, reply := self._ask(messages))
        return reply

    def _ask(self, messages: list[dict[str, str]]) -> str:
        """A reply that was refused or cut short is empty."""
        try:
            reply = self._server.ask(messages, max_tokens=_MOST_TOKENS)
        except FilteredError:
            return ""
        except ServerError as error:
            raise PagetruthError(
                f"--rewrite-with {self._server.url} {error} Nothing was exported. The paraphrases "
                "so far are cached, so the same command will not ask for them again."
            ) from None
        return "" if reply.is_cut else reply.text
