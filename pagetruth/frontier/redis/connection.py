"""The connection to Redis: runs the Lua script, and turns errors into advice."""

import contextlib
import logging
import math
import re
import secrets
import time
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any

import msgspec
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from pagetruth.frontier.base import BUSY_POLL_SECONDS, LEASE_SECONDS
from pagetruth.records.errors import InputError, PagetruthError, StorageError

logger = logging.getLogger("pagetruth.frontier")

FORMAT = 3
"""Format 1 has no rules, and does not pack finished entries. Format 2 has no action links or
reserves, so its workers would fetch the first and leave the second unspent. Both are upgraded by
the first operation that is not a read."""
_READS = {"counts", "entry", "scan_finished", "workers"}
_SCRIPT = ("keys", "finished", "state", "links", "operations")
PREFIX = "pagetruth:"


class Connection:
    """All times come from the server's clock, unless `clock` replaces it."""

    def __init__(self, uri: str, clock: Callable[[], float] | None) -> None:
        self.location = re.sub(r"(?<=://).*@", "", uri).partition("?")[0]
        self.failed_at = -math.inf
        self._clock = clock
        try:
            if not re.fullmatch(r"\w+://[^/]+(/\d*)?", self.location):
                raise ValueError
            with self.explained():
                self.client: Any = redis.Redis.from_url(
                    re.sub(r"(?i)^valkey", "redis", uri),
                    decode_responses=True,
                    protocol=2,
                    single_connection_client=True,  # a pool checks its socket before each call
                    socket_connect_timeout=5,
                    socket_timeout=10,
                    retry=Retry(NoBackoff(), 1),  # for a connection that a restart has closed
                )
            self._identity = self._open()
        except (ValueError, TypeError):
            raise InputError(
                "FRONTIER_URI must be like redis://:password@host:6379/0, or rediss://... for "
                "TLS, with any special characters of the password percent-encoded."
            ) from None
        files = resources.files("pagetruth.frontier.redis")
        source = "\n".join((files / f"{n}.lua").read_text("utf-8") for n in _SCRIPT)
        self._script = self.client.register_script(source)
        self._is_upgraded = False

    def call(self, operation: str, *arguments: object, links: object = ()) -> Any:
        if not (self._is_upgraded or operation in _READS):
            self._run("upgrade", (), ())
            self._is_upgraded = True
        return self._run(operation, arguments, links)

    def _run(self, operation: str, arguments: tuple[object, ...], links: object) -> Any:
        message = {
            "operation": operation,
            "arguments": arguments,
            "identity": self._identity,
            "format": FORMAT,
            "lease_seconds": LEASE_SECONDS,
            "busy_poll": BUSY_POLL_SECONDS,
        } | ({"now": self._clock()} if self._clock else {})
        with self.explained():
            return self._script([PREFIX], list(map(msgspec.json.encode, (message, links))))

    def warn_unless_durable(self) -> None:
        with contextlib.suppress(redis.RedisError):  # some hosted servers refuse INFO
            info = self.client.info()
            if not (info.get("aof_enabled") or info.get("connected_slaves")):
                logger.warning("A crash of %s would lose URLs: set appendonly yes.", self.location)
            if info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys"):
                logger.warning("%s may drop URLs: set maxmemory-policy noeviction.", self.location)

    @contextlib.contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError:
            raise InputError(f"{self.location} needs another password in FRONTIER_URI.") from None
        except redis.RedisError as error:
            if "EMPTIED" in str(error):
                raise PagetruthError(
                    f"The frontier at {self.location} has lost its data. Give the seed lists "
                    "again; no captured page will be loaded twice."
                ) from None
            if isinstance(error, redis.OutOfMemoryError):
                raise StorageError(
                    f"The frontier at {self.location} is full. It takes new URLs as others are "
                    "finished, or once its maxmemory is raised."
                ) from error
            self.failed_at = time.monotonic()
            if isinstance(error, redis.ReadOnlyError):  # a failover: reconnect to the new primary
                self.client.connection.disconnect()
            raise StorageError(f"Cannot use the frontier at {self.location}: {error}") from error

    def _open(self) -> str:
        about = f"{PREFIX}about"
        with self.explained():
            if not self.client.hexists(about, "identity"):
                self.client.hsetnx(about, "format", FORMAT)
                self.client.hsetnx(about, "identity", secrets.token_hex(8))
            found, identity = self.client.hmget(about, "format", "identity")
        if int(found) > FORMAT:
            raise StorageError(
                f"{self.location} has format {found}, and this version reads up to {FORMAT}. "
                "Upgrade Pagetruth."
            )
        return str(identity)
