"""What follows from an attempt that gave no capture: another, a wait, or an outcome."""

from crawler.failures import NotNowError, PageError
from crawler.frontier import Lease
from crawler.run import Run
from pagestore.errors import PagetruthError
from pagestore.outcomes import Reason

MAX_CRASHES = 3
SILENT_HOSTS = 10
"""If this many give no answer before any host has given one, the network counts as down."""
_RETRY_PAUSE = 2.0
_EXTRA_TRIES_IF_ASKED_TO_WAIT = 2
_NETWORK_REASONS = {Reason.DNS_ERROR, Reason.CONNECTION_ERROR, Reason.TLS_ERROR, Reason.TIMEOUT}
_NETWORK_DOWN = (
    "The network seems to be down: {}. Check it and any UPSTREAM_PROXY; the same command resumes."
)


class Attempts:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._silent: dict[str, str] = {}

    async def is_last(self, lease: Lease, error: PageError | NotNowError) -> bool:
        """If not, the lease has been given back. Raises PagetruthError to end the run."""
        run, frontier = self._run, self._run.frontier
        if error.pause:
            await run.call(frontier.rest, lease, error.pause)
        if isinstance(error, NotNowError) or await self._was_network_down(lease, error):
            await run.call(frontier.release, lease)
        elif error.reason is Reason.BROWSER_CRASH and lease.crashes + 1 < MAX_CRASHES:
            await run.call(frontier.retry, lease, 0, True)
        elif error.may_pass and lease.failures < run.config.retries + (
            _EXTRA_TRIES_IF_ASKED_TO_WAIT if error.pause else 0
        ):
            await run.call(frontier.retry, lease, _RETRY_PAUSE * 2**lease.failures)
        else:
            return True
        return False

    async def _was_network_down(self, lease: Lease, error: PageError) -> bool:
        """Waits until it is back. The lease is kept meanwhile, which pauses the crawl."""
        run = self._run
        if error.reason not in _NETWORK_REASONS:
            return False
        if error.is_silent and not run.connector.has_ever_connected:
            self._silent[lease.entry.id] = lease.entry.address.hostname
            if len(set(self._silent.values())) >= SILENT_HOSTS:
                run.to_requeue.update(self._silent)
                raise PagetruthError(_NETWORK_DOWN.format(f"none of {SILENT_HOSTS} hosts answers"))
        if not await run.connector.is_network_down():
            return False

        async def check() -> None:
            if await run.connector.is_network_down():
                raise PagetruthError(_NETWORK_DOWN.format("what answered before does not now"))

        await run.patiently(check, PagetruthError)
        return True
