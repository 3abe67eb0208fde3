"""The classification alone. Nothing here connects to anything."""

from ipaddress import ip_address

import pytest

from pagetruth.net.addresses import (
    Policy,
    is_loopback_name,
    is_public,
    needs_allowance,
    parse_networks,
)
from pagetruth.records.errors import InputError

NOT_PUBLIC = """0.0.0.0 10.0.0.1 100.100.100.200 127.8.8.8 168.63.129.16 169.254.169.254 172.31.0.1
192.0.0.192 192.168.1.1 198.18.0.1 203.0.113.5 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
::ffff:127.0.0.1 ::ffff:a9fe:a9fe 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2002:7f00:1::1 2001:db8::1
fd00:ec2::254 fe80::1 fec0::1 ff02::1"""
PUBLIC = "1.1.1.1 93.184.216.34 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"


@pytest.mark.parametrize("address", (NOT_PUBLIC + " " + PUBLIC).split())
def test_only_public_addresses_are_public(address):
    assert is_public(ip_address(address)) == (address in PUBLIC.split())


def test_allowed_networks_open_just_their_ranges():
    policy = Policy(parse_networks("10.1.0.0/16, fd12::/16"))
    tried = ["10.1.2.3", "::ffff:10.1.2.3", "fd12::9", "10.2.0.1", "127.0.0.1"]
    assert [policy.allows("a.test", 80, ip_address(a)) for a in tried] == [True] * 3 + [False] * 2
    with pytest.raises(InputError, match="ALLOWED_NETWORKS"):
        parse_networks("intranet")


def test_a_listed_loopback_site_opens_one_host_and_port():
    policy, loopback = Policy(own=("localhost", 8000)), ip_address("127.0.0.1")
    assert policy.allows("localhost", 8000, loopback)
    assert not policy.allows("localhost", 8001, loopback)
    assert not policy.allows("rebound.test", 8000, loopback)
    assert not policy.allows("localhost", 8000, ip_address("10.0.0.1"))
    assert not is_loopback_name("localhost.example.com")


@pytest.mark.parametrize(
    ("hostname", "networks", "needs"),
    [
        ("127.0.0.2", "", True),
        ("127.0.0.2", "127.0.0.0/8", False),
        ("[::1]", "127.0.0.0/8", True),
        ("localhost", "127.0.0.0/8", True),
        ("localhost", "127.0.0.0/8,::1", False),
        ("10.0.0.1", "", False),
    ],
)
def test_only_loopback_outside_the_allowed_networks_needs_an_allowance(hostname, networks, needs):
    assert needs_allowance(hostname, parse_networks(networks)) is needs
