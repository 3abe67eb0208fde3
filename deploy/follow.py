"""Make this box's scrapyd run what the fleet's order says. A timer calls it every 30 seconds."""

import argparse
import configparser
import secrets
import socket
import sys
import time
from datetime import UTC, datetime
from typing import Any

import msgspec
import requests

from crawler.command import report
from deploy.orders import RECEIPTS, Order, Receipt, fleet_store, read_order
from pagetruth.browser.machine import processes_to_fill
from pagetruth.records.errors import PagetruthError
from pagetruth.store.files import FileStore

_PROJECT = "pagetruth"


class Scrapyd:
    def __init__(self, configuration: str) -> None:
        parser = configparser.ConfigParser(interpolation=None)
        if not parser.read(configuration):
            raise PagetruthError(f"Cannot read scrapyd's configuration at {configuration}.")
        own = parser["scrapyd"]
        self._origin = f"http://127.0.0.1:{own['http_port']}"
        self._session = requests.Session()
        self._session.auth, self._session.trust_env = (own["username"], own["password"]), False

    def get(self, service: str) -> Any:
        return self._ask("GET", service, params={"project": _PROJECT})

    def post(self, service: str, egg: bytes | None = None, **fields: object) -> Any:
        files = {"egg": egg} if egg else None
        return self._ask("POST", service, data={"project": _PROJECT, **fields}, files=files)

    def jobs(self) -> list[str]:
        if _PROJECT not in self.get("listprojects")["projects"]:
            return []
        listed = self.get("listjobs")
        return [job["id"] for job in listed["running"] + listed["pending"]]

    def cancel(self, jobs: list[str]) -> None:
        """Cancel jobs, and wait for them to finish their open pages. A second signal kills."""
        for job in jobs:
            self.post("cancel", job=job)
        while set(jobs) & set(self.jobs()):
            time.sleep(0.5)

    def _ask(self, method: str, service: str, **options: Any) -> Any:
        try:
            url = f"{self._origin}/{service}.json"
            answer = self._session.request(method, url, timeout=120, **options).json()
        except requests.RequestException as error:
            raise PagetruthError(f"Cannot use scrapyd at {self._origin}: {error}") from error
        if answer["status"] != "ok":
            raise PagetruthError(f"scrapyd refused {service}: {answer.get('message')}")
        return answer


def follow(order: Order, store: FileStore, scrapyd: Scrapyd) -> None:
    wanted = processes_to_fill() if order.jobs is None else order.jobs
    jobs = scrapyd.jobs()
    kept = [job for job in jobs if job.startswith(order.id)][:wanted]
    versions = scrapyd.get("listversions")["versions"]
    if order.id not in versions:
        scrapyd.post("addversion", store.get(order.egg_key), version=order.id)
    scrapyd.cancel([job for job in jobs if job not in kept])
    for version in set(versions) - {order.id}:
        scrapyd.post("delversion", version=version)
    for _ in range(wanted - len(kept)):
        fields: dict[str, Any] = order.arguments | {"wait": "true", "_version": order.id}
        name = f"{order.id}-{secrets.token_hex(3)}"
        scrapyd.post("schedule", spider="dom", jobid=name, setting=order.settings, **fields)
    receipt = Receipt(box=socket.gethostname(), order=order.id, jobs=wanted, time=datetime.now(UTC))
    store.put(f"{RECEIPTS}{receipt.box}.json", msgspec.json.encode(receipt))


def main() -> None:
    parser = argparse.ArgumentParser("python -m deploy.follow", description=__doc__)
    parser.add_argument("--scrapyd", default="/etc/scrapyd/scrapyd.conf", help="its configuration")
    parser.add_argument("--stop", action="store_true", help="end this box's jobs instead")
    options = parser.parse_args()
    try:
        scrapyd = Scrapyd(options.scrapyd)
        if options.stop:
            scrapyd.cancel(scrapyd.jobs())
        elif order := read_order(store := fleet_store()):
            follow(order, store, scrapyd)
    except PagetruthError as error:
        sys.exit(report(error))


if __name__ == "__main__":
    main()
