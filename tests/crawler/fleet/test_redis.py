import json
import subprocess

import pytest
from redis import Redis as Client

from pagetruth.frontier import Plan, Politeness, open_frontier
from pagetruth.net.urls import parse_url
from pagetruth.records.errors import InputError, PagetruthError, StorageError
from tests.support.crawls import assert_whole, gaps, serve
from tests.support.redis import Redis
from tests.support.waiting import free_port, wait_until

POLITE = Politeness(0, 3)


def test_workers_outlast_a_kill_and_a_restart_and_keep_the_delay(project, site, tmp_path):
    urls = serve(site, 10, delay=0.1)
    with Redis(tmp_path) as redis:
        project.settings |= {
            "FRONTIER_URI": redis.uri,
            "DOWNLOAD_DELAY": 0.7,
            "OUTAGE_PATIENCE": 60,
        }
        with project.start_crawl(*urls) as first, project.start_crawl(*urls) as second:
            wait_until(lambda: len(open_frontier(redis.uri, POLITE).workers()) == 2)
            wait_until(lambda: site.hits("/2"))
            first.kill()
            redis.kill()
            assert any("Cannot use the frontier" in line for line in second.stderr)
            redis.start()
            log = second.stderr.read()
        assert second.returncode == 0, log
        status = json.loads(project.run("status", "--json").stdout)
    assert status["done"] == 10
    assert status["captured"] == 10
    assert status["waiting"] == 0
    assert min(gaps(site, *site.answers)) >= 0.7
    project.run("provision", FRONTIER_URI="")  # sweeps the killed run's half-written files
    assert_whole(project, urls)


def test_tls_and_a_password(tmp_path):
    key, port = tmp_path / "key.pem", free_port()
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", key]
    subprocess.run(["openssl", *request], check=True, capture_output=True)
    tls = ["--tls-port", port, "--tls-cert-file", key, "--tls-key-file", key]
    with Redis(tmp_path, *tls, "--tls-auth-clients", "no", "--requirepass", "p@ss"):
        uri = f"rediss://:p%40ss@127.0.0.1:{port}/3"
        frontier = open_frontier(f"{uri}?ssl_ca_certs={key}", POLITE)
        assert frontier.location == f"rediss://127.0.0.1:{port}/3"
        assert frontier.lease(1) == []
        with pytest.raises(StorageError, match="certificate verify failed"):
            open_frontier(uri, POLITE)
        with pytest.raises(InputError, match="another password") as refusal:
            open_frontier(f"{uri}?ssl_ca_certs={key}".replace("p%40ss", "wrong"), POLITE)
        assert "wrong" not in str(refusal.value)


def test_a_server_that_lost_its_data_is_not_a_finished_crawl(tmp_path, caplog):
    with Redis(tmp_path, "--appendonly", "no") as redis:
        frontier = open_frontier(redis.uri, POLITE)
        frontier.recover()
        assert "appendonly yes" in caplog.text
        frontier.add([parse_url("a.test")], Plan(0, 0, ("desktop",)))
        redis.empty()
        with pytest.raises(PagetruthError, match="has lost its data"):
            frontier.counts()


@pytest.mark.parametrize("uri", ["redis://", "redis://127.0.0.1:x", "redis://127.0.0.1:1/name"])
def test_a_bad_address_is_refused(uri):
    with pytest.raises(InputError, match="must be like"):
        open_frontier(uri, POLITE)


def test_a_full_server_takes_no_new_url_but_drains_and_loses_no_link(tmp_path):
    plan, seen = Plan(1, 9, ("desktop",)), set()
    with Redis(tmp_path, "--appendonly", "no") as server, Client(port=server.port) as client:
        frontier = open_frontier(server.uri, POLITE)
        frontier.add([parse_url(f"{n}.test") for n in range(30)], plan)

        def drain():
            while leases := frontier.lease(9):
                for lease in leases:
                    seen.add(lease.entry.address.url)
                    assert frontier.begin_storing(lease, "key")
                    frontier.finish(lease, [lease.entry.address._replace(rest="/next")], 1)

        client.config_set("maxmemory", 1)
        frontier = open_frontier(server.uri, POLITE)
        frontier.add([parse_url("0.test")], plan)
        with pytest.raises(StorageError, match="is full"):
            frontier.add([parse_url("new.test")], plan)
        drain()
        assert frontier.counts().done == 30
        assert len(seen) == 30
        client.config_set("maxmemory", 0)
        drain()
        assert frontier.counts().done == 60
        assert len(seen) == 60
