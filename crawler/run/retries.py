"""Decides whether a failed page is retried, and tells a network outage from a dead site."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crawler.run.outages import Outages
from pagetruth.frontier import HostPacing, Lease
from pagetruth.net.connector import Connector
from pagetruth.net.failures import DeferPage, PageError
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Reason

MAX_CRASHES = 3
SILENT_HOSTS = 10
"""If this many give no answer before any host has given one, the network counts as down."""
_RETRY_PAUSE = 2.0
_EXTRA_TRIES_IF_ASKED_TO_WAIT = 2
_NETWORK_REASONS = {Reason.DNS_ERROR, Reason.CONNECTION_ERROR, Reason.TLS_ERROR, Reason.TIMEOUT}
_NETWORK_DOWN = (
    "The network seems to be down: {}. Check it and any UPSTREAM_PROXY; the same command resumes."
)


class Retry(NamedTuple):
    pause: float = 0
    counts_as: Literal["failure", "crash"] | None = None
    """Without it, the attempt cost the page nothing."""


class NetworkDownError(PagetruthError):
    def __init__(self, sign: str, blameless: Iterable[str] = ()) -> None:
        super().__init__(_NETWORK_DOWN.format(sign))
        self.blameless = set(blameless)
        """The entries whose failures were the network's."""


@dataclass(eq=False, repr=False)
class RetryPolicy:
    """With `doubts_network`, many silent hosts are taken to mean that the network is down."""

    retries: int
    hosts: HostPacing
    connector: Connector
    outages: Outages
    doubts_network: bool = True

    def __post_init__(self) -> None:
        self._silent: dict[str, str] = {}

    async def retry_for(self, lease: Lease, error: PageError | DeferPage) -> Retry | None:
        """None if this attempt was the last. Raises PagetruthError to end the run."""
        if error.pause:
            await self.outages.call(self.hosts.rest, lease, error.pause)
        if isinstance(error, DeferPage) or await self._was_network_down(lease, error):
            return Retry(error.pause)
        if error.reason is Reason.BROWSER_CRASH and lease.crashes + 1 < MAX_CRASHES:
            return Retry(0, "crash")
        allowed = self.retries + (_EXTRA_TRIES_IF_ASKED_TO_WAIT if error.pause else 0)
        if error.is_retryable and lease.failures < allowed:
            return Retry(_RETRY_PAUSE * 2**lease.failures, "failure")
        return None

    async def _may_be_our_silence(self, error: PageError) -> bool:
        if not (error.is_silent and self.doubts_network) or self.connector.has_ever_connected:
            return False
        return (
            error.reason is not Reason.DNS_ERROR or not await self.connector.resolver.is_answering()
        )

    async def _was_network_down(self, lease: Lease, error: PageError) -> bool:
        """Waits until it is back. The lease is kept meanwhile, which pauses the crawl."""
        if error.reason not in _NETWORK_REASONS:
            return False
        if await self._may_be_our_silence(error):
            self._silent[lease.entry.id] = lease.entry.address.hostname
            if len(set(self._silent.values())) >= SILENT_HOSTS:
                raise NetworkDownError(f"none of {SILENT_HOSTS} hosts answers", self._silent)
        if not await self.connector.is_network_down():
            return False

        async def check() -> None:
            if await self.connector.is_network_down():
                raise NetworkDownError("what answered before does not now")

        await self.outages.retry_during_outage(check, NetworkDownError)
        return True
