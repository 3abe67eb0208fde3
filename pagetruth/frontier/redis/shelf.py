"""The sites' reserves in Redis. Of two workers that revise one at once, the later starts again."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import msgspec

from pagetruth.frontier.budget import Pick
from pagetruth.frontier.redis.connection import Connection
from pagetruth.frontier.redis.entries import stored_link
from pagetruth.frontier.reserve import Stock, Stored


@dataclass(frozen=True)
class RedisShelf:
    server: Connection
    ending: tuple[str, str] | Literal[False] = False
    """The proof of a lease that ends next, and so does not count as open."""

    def read(self, site: str, hosts: list[str], caps: list[str], most: int) -> Stock:
        text, busy, spent = self.server.call("read_reserve", site, hosts, caps, self.ending)
        stored = msgspec.json.decode(text, type=Stored) if text else Stored()
        return Stock(stored, {host: min(count, most) for host, count in busy}, dict(spent))

    def write(self, site: str, before: Stored, after: Stored, picks: list[Pick]) -> bool | None:
        digest = hashlib.sha1(_text_of(before).encode(), usedforsecurity=False).hexdigest()
        links = [(p.parent_id, stored_link(p.link, p.rules), p.priority) for p in picks]
        answer = self.server.call(
            "write_reserve", site, digest, _text_of(after), links, self.ending
        )
        return None if answer is None else bool(answer)


def _text_of(stored: Stored) -> str:
    return msgspec.json.encode(stored).decode() if stored.text else ""
