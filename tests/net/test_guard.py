"""Nothing that a page does reaches a server that is not allowed. Every server here is our own."""

import asyncio
import base64
import contextlib
import gzip
import select
import socket
import socketserver
import threading

import pytest

from pagetruth.net.addresses import Policy, parse_networks
from pagetruth.net.connector import Connector
from pagetruth.net.failures import PageError
from tests.support.web import Answer, Site, redirect

REACHING = """<p>Hello<iframe src="http://HOST/"></iframe><link rel=preconnect href="http://HOST">
<link rel=prefetch href="http://HOST/"><iframe src="file://SECRET"></iframe>
<script type=speculationrules>{"prefetch": [{"urls": ["http://HOST/"]}]}</script>
<script>
  for (const host of ["127.0.0.2", "2130706434", "0x7f.2", "0177.0.0.2", "[::ffff:127.0.0.2]"]) {
    new Image().src = `http://${host}:PORT/`;
  }
  fetch("http://HOST/", {mode: "no-cors"}); fetch("https://HOST/"); fetch("NEIGHBOUR");
  navigator.sendBeacon("http://HOST/");
  new WebSocket("ws://HOST/"); new EventSource("http://HOST/"); open("http://HOST/");
  new Worker("/worker.js"); new SharedWorker("/worker.js");
  navigator.serviceWorker.register("/worker.js");
  new WebTransport("https://HOST/").ready.catch(() => {});
  const iceServers = ["stun:HOST", "turn:HOST", "turn:HOST?transport=tcp"].map(
    (urls) => ({urls, username: "a", credential: "b"}));
  const peer = new RTCPeerConnection({iceServers});
  peer.createDataChannel("");
  peer.setLocalDescription();
  fetch("/slow");
</script>"""


@pytest.fixture
def closed():
    """A TCP and a UDP socket that nothing may touch, and a way to see if something did."""
    with (
        socket.create_server(("127.0.0.2", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        yield (
            tcp.getsockname()[1],
            lambda: {s.type for s in select.select([tcp, udp], [], [], 0)[0]},
        )


def serve_reaching(site, port, neighbour, secret):
    host = f"127.0.0.2:{port}"
    page = REACHING.replace("HOST", host).replace("PORT", str(port))
    site["/"] = page.replace("NEIGHBOUR", neighbour.url()).replace("SECRET", str(secret))
    site["/worker.js"] = Answer(
        f"fetch('http://{host}/'); fetch('/worked')", kind="text/javascript"
    )
    site["/slow"] = Answer(delay=2)


def test_nothing_a_page_does_gets_past(project, site, other_site, closed):
    (port, touched), secret = closed, project.folder / "secret.txt"
    secret.write_text("swordfish")
    serve_reaching(site, port, other_site, secret)
    site["/robots.txt"] = site["/hop"] = redirect(f"http://127.0.0.2:{port}/")
    site["/script"] = f"<script>location = 'http://127.0.0.2:{port}/'</script>"
    site["/file"] = redirect(f"file://{secret}")
    result = project.crawl(*map(site.url, ["/", "/hop", "/script", "/file"]))

    pages = project.pages()
    assert touched() == set()
    assert other_site.log == []
    assert site.hits("/worked") >= 1
    assert "swordfish" not in str(project.record(pages[site.url()]))
    assert pages[site.url("/file")]["outcome"] == "failed"
    for path in ("/hop", "/script"):
        assert pages[site.url(path)]["reason"] == "address_blocked"
        assert "ALLOWED_NETWORKS" in pages[site.url(path)]["detail"]
    assert "ALLOWED_NETWORKS" in result.stderr


def test_the_same_page_gets_through_to_an_allowed_network(project, site, other_site, closed):
    serve_reaching(site, closed[0], other_site, project.folder / "none")
    project.crawl(site.url(), ALLOWED_NETWORKS="127.0.0.0/8")
    assert closed[1]() == {socket.SOCK_STREAM}
    assert other_site.log


def test_a_list_in_the_drop_folder_gets_no_loopback(project, site):
    dropped = project.store / "multi-site-csv" / "list.csv"
    dropped.parent.mkdir(parents=True)
    dropped.write_text(site.url())
    project.crawl(csv=dropped, status=1)
    assert project.rows()[0]["reason"] == "address_blocked"
    assert site.log == []


def test_a_loopback_site_is_closed_to_the_page_that_it_leads_to(project, site):
    with Site("127.0.0.2") as stranger:
        site["/"] = redirect(stranger.url())
        stranger["/"] = f"Hello<img src='{site.url('/private')}'>"
        project.crawl(site.url(), ALLOWED_NETWORKS="127.0.0.2")
    assert project.rows()[0]["outcome"] == "captured"
    assert site.hits("/private") == 0


def test_a_name_is_checked_each_time_it_changes_its_answer(monkeypatch, site, closed):
    answers = iter(["127.0.0.1", "127.0.0.2"])
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(0, 0, 0, "", (next(answers), 0))])
    monkeypatch.setattr("pagetruth.net.resolver._NAME_SECONDS", 0)
    connector, policy = Connector(), Policy(parse_networks("127.0.0.1"))
    with asyncio.run(connector.connect("rebound.test", site.port, policy)) as first:
        assert first.getpeername() == ("127.0.0.1", site.port)
    with pytest.raises(PageError, match=r"127\.0\.0\.2, which is not public"):
        asyncio.run(connector.connect("rebound.test", closed[0], policy))
    assert closed[1]() == set()


@contextlib.contextmanager
def tunnelling_proxy(requests):
    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            requests.append(self.request.recv(4096).decode())
            host, port = requests[-1].split()[1].split(":")
            with socket.create_connection((host, port)) as far, contextlib.suppress(OSError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {far: self.request, self.request: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_an_upstream_proxy_is_used_and_no_credentials_are_kept(project, site, closed):
    site["/"] = f"""<a href="http://ada:hunter2@{site.host}/x">Hi</a>
      <img src="http://127.0.0.2:{closed[0]}/">"""
    site["/hop"], requests = redirect(f"http://ada:hunter2@{site.host}/"), []
    urls = [site.url(), site.url("/hop"), f"http://ada:hunter2@{site.host}/listed"]
    with tunnelling_proxy(requests) as proxy:
        settings = {"UPSTREAM_PROXY": f"http://ada:hunter2@{proxy}", "LOG_LEVEL": "DEBUG"}
        log = project.crawl(*urls, **settings).stderr
    assert {request.split()[1] for request in requests} == {site.host}
    assert base64.b64encode(b"ada:hunter2").decode() in requests[0]
    assert project.pages()[site.url()]["outcome"] == "captured"
    files = [file for file in project.store.rglob("*") if file.is_file()]
    kept = b"".join((gzip.open if f.suffix == ".gz" else open)(f, "rb").read() for f in files)
    assert b"hunter2" not in kept + log.encode()


def test_silent_lookups_hold_up_no_other(monkeypatch, site):
    released, look_up = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest: (host == "up.test" or released.wait()) and look_up("127.0.0.1", *rest),
    )

    async def connect_among_them():
        connector, policy = Connector(), Policy(parse_networks("127.0.0.1"))
        silent = [asyncio.ensure_future(connector.resolver.resolve(f"{n}.test")) for n in range(99)]
        await asyncio.sleep(0)
        try:
            (await asyncio.wait_for(connector.connect("up.test", site.port, policy), 30)).close()
            assert not any(lookup.done() for lookup in silent)
        finally:
            released.set()

    asyncio.run(connect_among_them())
