"""A ranking list of awkward sites and their name server, for a network namespace."""

import base64
import contextlib
import hashlib
import json
import os
import socket
import socketserver
import ssl
import struct
import subprocess
import sys
import threading
from pathlib import Path

import brotli

from tests.support.forking import ForkServer
from tests.support.project import Project

RULES = b"User-agent: *\nDisallow: /private\n"
SERVFAIL = [f"broken{n}.test" for n in range(12)]
WORKER = b"oninstall = (event) => event.waitUntil(fetch('/from-worker'))"
PAGES = {
    "/worker": b"Hello<script>navigator.serviceWorker.register('/sw.js'); fetch('/slow')</script>",
    "/silent-names": b"Hello"
    + b"".join(b"<img src=http://%d.silent.test/>" % n for n in range(40)),
}
heard = {}
closing = threading.Event()


def answer(body, *headers, status=b"200 OK"):
    lines = [b"HTTP/1.1 " + status, b"Connection: close", *headers]
    return b"\r\n".join(lines) + b"\r\n\r\n" + body


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


def is_browser(head):
    return b"Chrome/" in head


# By site: its robots.txt as it is sent, or a function of the request.
ROBOTS = {
    "plain.test": answer(RULES),
    "spaced-name.test": answer(RULES, b"X-Served By : a"),
    "doubled.test": answer(chunked(RULES), *[b"Transfer-Encoding: chunked"] * 2),
    "long-headers.test": answer(RULES, *(b"X-%d: %s" % (n, b"a" * 100) for n in range(200))),
    "brotli.test": answer(brotli.compress(RULES), b"Content-Encoding: br"),
    "two-lengths.test": answer(RULES, *[b"Content-Length: %d" % len(RULES)] * 2),
    "browsers-only.test": lambda head: answer(RULES) if is_browser(head) else b"",
    "rsa-only.test": answer(RULES),
    "sha1.test": answer(RULES),
    "http-only.test": answer(RULES),
    "www.www-only.test": answer(RULES),
    "many-addresses.test": answer(RULES),
    "ipv6-last.test": answer(RULES),
}
CIPHERS = {"rsa-only.test": "AES128-GCM-SHA256", "sha1.test": "ECDHE-RSA-AES128-SHA"}
ADDRESSES = {name: [f"127.1.0.{n}"] for n, name in enumerate([*ROBOTS, "mute.test"], 1)}
ADDRESSES["many-addresses.test"] = ["127.2.0.1", "127.2.0.2", "127.2.0.3", "127.2.0.4"]
ADDRESSES["ipv6-last.test"] = ["127.2.0.1", "127.2.0.2", "::1"]


class Names(socketserver.BaseRequestHandler):
    def handle(self):
        query, line = self.request
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]].decode())
            at += query[at] + 1
        name, kind = ".".join(labels), query[at + 2]
        if name.endswith("silent.test"):
            return
        family = socket.AF_INET6 if kind == 28 else socket.AF_INET
        found = [
            socket.inet_pton(family, a)
            for a in ADDRESSES.get(name, [])
            if (":" in a) == (kind == 28)
        ]
        code = 0 if name in ADDRESSES else 2 if name.removeprefix("www.") in SERVFAIL else 3
        records = (b"\xc0\x0c" + struct.pack(">HHIH", kind, 1, 0, len(a)) + a for a in found)
        head = query[:2] + struct.pack(">HHHHH", 0x8180 | code, 1, len(found), 0, 0)
        line.sendto(head + query[12 : at + 5] + b"".join(records), self.client_address)


def serve(name, port, tls, is_another_site=False):
    class Web(socketserver.BaseRequestHandler):
        def handle(self):
            if name == "mute.test":
                heard["mute.test"] = heard.get("mute.test", 0) + 1
                closing.wait()
                return
            with contextlib.suppress(OSError, IndexError):
                line = tls.wrap_socket(self.request, server_side=True) if tls else self.request
                head = line.recv(65536)
                content = reply(head.split()[1].decode(), head)
                for start in range(0, len(content), 1000):
                    line.sendall(content[start : start + 1000])
                line.unwrap() if tls else line.shutdown(socket.SHUT_WR)

    def reply(path, head):
        heard[f"{name}{path}"] = head.decode()
        if b"accept-language:" not in head.lower():
            return answer(b"", status=b"403 Forbidden")
        if path == "/robots.txt":
            robots = answer(b"User-agent: *\nDisallow: /") if is_another_site else ROBOTS[name]
            return robots(head) if callable(robots) else robots
        if path == "/slow":
            closing.wait(2)
        if path == "/sw.js":
            return answer(WORKER, b"Content-Type: text/javascript")
        return answer(PAGES.get(path, b"Hello"), b"Content-Type: text/html")

    address = ADDRESSES[name][-1]
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    kind = type("Server", (socketserver.ThreadingTCPServer,), {"address_family": family})
    start(kind((address, port), Web))


def start(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()


def certificate(file, names):
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", f"subjectAltName={','.join(f'DNS:{name}' for name in names)}"]
    subprocess.run(
        ["openssl", *request, "-keyout", file, "-out", file], check=True, capture_output=True
    )
    return file


def tls_with(file, ciphers=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    if ciphers:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
    return context


def main(folder):
    (folder / "resolv.conf").write_text("nameserver 127.0.0.53\noptions timeout:20 attempts:1\n")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf"], check=True)
    start(socketserver.ThreadingUDPServer(("127.0.0.53", 53), Names))
    good, other = (
        certificate(folder / "good.pem", ROBOTS),
        certificate(folder / "other.pem", ["b.test"]),
    )
    for name in ADDRESSES:
        if name == "http-only.test":
            serve(name, 80, None)
            serve(name, 443, tls_with(other), is_another_site=True)
        else:
            serve(name, 443, tls_with(good, CIPHERS.get(name)))

    key = subprocess.check_output(["openssl", "pkey", "-in", good, "-pubout", "-outform", "der"])
    digest = base64.b64encode(hashlib.sha256(key).digest()).decode()
    trusted = f"--ignore-certificate-errors-spki-list={digest}"
    project = Project(folder)
    os.environ["SSL_CERT_FILE"] = str(good)
    project.settings |= {
        "ALLOWED_NETWORKS": "127.0.0.0/8,::1",
        "PLAYWRIGHT_LAUNCH_OPTIONS": json.dumps({"args": [trusted]}),
        "RETRY_TIMES": 0,
    }
    sites = [name.removeprefix("www.") for name in ROBOTS]
    own = [f"plain.test{path}" for path in reversed(PAGES)]
    with ForkServer():
        # Nothing answers in this run, yet the network is up.
        log = project.crawl(*SERVFAIL, "nowhere.test", status=1).stderr
        project.crawl("https://mute.test/", PAGE_DEADLINE=2, RETRY_TIMES=5, status=1)
        project.crawl(*own, *sites, *(f"{site}/private" for site in sites))
    closing.set()
    outcomes = {row["url"]: row["reason"] or row["outcome"] for row in project.rows()}
    print(json.dumps({"outcomes": outcomes, "heard": heard, "first_log": log}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
