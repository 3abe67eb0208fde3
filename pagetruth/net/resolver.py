"""DNS lookups through the system resolver, with a cache."""

import asyncio
import ipaddress
import secrets
import socket
from collections.abc import MutableMapping

from cachetools import TTLCache

from pagetruth.net.addresses import IPAddress
from pagetruth.net.failures import PageError
from pagetruth.records.outcomes import Reason
from pagetruth.store.threads import in_own_thread

_NAME_SECONDS = 60
_MAX_NAMES = 2000


class Resolver:
    """Uses a thread per lookup: they cannot be cancelled, so slow ones would block a pool."""

    def __init__(self) -> None:
        self.known: MutableMapping[str, list[IPAddress]] = TTLCache(_MAX_NAMES, _NAME_SECONDS)
        self._asking: dict[str, asyncio.Future[list[IPAddress] | PageError]] = {}

    async def resolve(self, host: str) -> list[IPAddress]:
        """The host's addresses, IPv4 first. Raises PageError."""
        try:
            return [ipaddress.ip_address(host)]
        except ValueError:
            if found := self.known.get(host):
                return found
        if host not in self._asking:
            self._asking[host] = in_own_thread(look_up, host)
            self._asking[host].add_done_callback(lambda _: self._asking.pop(host))
        answer = await asyncio.shield(self._asking[host])
        if isinstance(answer, PageError):
            raise answer
        self.known[host] = answer
        return answer

    async def is_answering(self) -> bool:
        """Whether DNS works at all. It looks up a random name, which no cache can hold."""
        try:
            await self.resolve(f"{secrets.token_hex(8)}.root-servers.net.")
        except PageError as error:
            return not error.is_silent
        return True


def look_up(host: str) -> list[IPAddress] | PageError:
    try:
        if host.endswith(".invalid"):  # reserved, and not to be looked up
            raise OSError("no such name")
        answers = socket.getaddrinfo(host, None, 0, socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        is_silent = getattr(error, "errno", None) == socket.EAI_AGAIN
        return PageError(Reason.DNS_ERROR, f"{host}: {error}", is_silent=is_silent)
    addresses = dict.fromkeys(ipaddress.ip_address(answer[4][0]) for answer in answers)
    return sorted(addresses, key=lambda address: address.version)
