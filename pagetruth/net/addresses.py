"""The address guard's rules: which IP addresses may be reached. Does no I/O."""

import ipaddress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from pagetruth.net.urls import PageUrl
from pagetruth.records.errors import InputError

IPAddress = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

# Not public, though some versions of Python say so. The last is Azure's metadata service.
_SPECIAL_V4 = [IPv4Network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")]
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Teredo and other protocol assignments, 6to4, and the ranges for documentation.
_SPECIAL_V6 = [IPv6Network(n) for n in ("2001::/23", "2002::/16", "2001:db8::/32", "3fff::/20")]
_CARRYING_V4 = [IPv6Network(n) for n in ("::ffff:0:0/96", "64:ff9b::/96")]


def _destination(address: IPAddress) -> IPAddress:
    if any(address in network for network in _CARRYING_V4):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address


def is_public(address: IPAddress) -> bool:
    address = _destination(address)
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and not any(address in n for n in _SPECIAL_V6)
    is_special = address.is_multicast or any(address in network for network in _SPECIAL_V4)
    return address.is_global and not is_special


def is_loopback_name(hostname: str | None) -> bool:
    """`localhost` or a literal loopback address; never a name that only resolves to one."""
    try:
        return (
            hostname == "localhost"
            or ipaddress.ip_address((hostname or "").strip("[]")).is_loopback
        )
    except ValueError:
        return False


def needs_allowance(hostname: str, networks: tuple[Network, ...]) -> bool:
    """Whether this is a loopback host with an address that `networks` does not allow."""
    if not is_loopback_name(hostname):
        return False
    addresses = ["127.0.0.1", "::1"] if hostname == "localhost" else [hostname.strip("[]")]
    return not all(Policy(networks).allows(hostname, 0, ipaddress.ip_address(a)) for a in addresses)


def refuse_loopback(hostname: str, networks: tuple[Network, ...]) -> str | None:
    """An error message if an untrusted URL is on loopback and not allowed, else None."""
    if not needs_allowance("127.0.0.1" if hostname == "localhost" else hostname, networks):
        return None
    return f"{hostname} is not a public address. ALLOWED_NETWORKS can allow it."


def parse_networks(setting: object) -> tuple[Network, ...]:
    parts = setting if isinstance(setting, list | tuple) else str(setting or "").split(",")
    try:
        return tuple(ipaddress.ip_network(p.strip(), strict=False) for p in parts if p.strip())
    except ValueError as error:
        raise InputError(
            f"ALLOWED_NETWORKS takes ranges such as 10.1.0.0/16, separated by commas: {error}"
        ) from None


@dataclass(frozen=True)
class Policy:
    """The addresses that a page may reach: public ones, and those in `networks`."""

    networks: tuple[Network, ...] = ()
    own: tuple[str, int] | None = None
    """The host and port of a loopback site that the user listed. Only its pages may reach it."""
    allows_public: bool = True
    """False for what is sent to a disposable application."""

    @classmethod
    def trusting(cls, networks: tuple[Network, ...], page: PageUrl | None) -> "Policy":
        """The policy for a URL the user gave. Sets `own` only if needed: equal ones share tabs."""
        is_own = page and needs_allowance(page.hostname, networks)
        return cls(networks, page.endpoint if page and is_own else None)

    def allows(self, host: str, port: int, address: IPAddress) -> bool:
        if is_public(address):
            return self.allows_public
        return any(_destination(address) in network for network in self.networks) or (
            (host, port) == self.own and address.is_loopback
        )
