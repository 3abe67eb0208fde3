"""The crawl's status, for people, programs and Prometheus."""

from flask import Blueprint, Response, render_template
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from pagetruth.frontier.status import NOTES, Status, read_status
from pagetruth.web.answers import json_answer
from pagetruth.web.dataset import dataset
from pagetruth.web.jobs import job_service

routes = Blueprint("monitoring", __name__)


@routes.get("/status")
def page() -> str:
    now = _status()
    rates = [(worker.name, worker.captured_per_minute) for worker in now.workers]
    return render_template("status.html", status=now, rates=rates, notes=NOTES)


@routes.get("/api/status")
def status() -> Response:
    return json_answer(_status())


@routes.get("/metrics")
def metrics() -> Response:
    """Only gauges: a page that is tried again may leave the count it was in."""
    now, registry = _status(), CollectorRegistry()
    states = {s: getattr(now, s) for s in ("waiting", "leased", "done", "postponed")}
    for name, meaning, label, values in [
        ("urls", "URLs in the frontier", "state", states),
        ("failed", "URLs that ended in a failure", "reason", now.failed),
        ("skipped", "URLs that were left out", "reason", now.skipped),
    ]:
        gauge = Gauge(f"pagetruth_{name}", meaning, [label], registry=registry)
        for key, count in values.items():
            gauge.labels(key).set(count)
    for name, meaning, value in [
        ("captured", "URLs that ended in a capture", now.captured),
        ("fit", "Captures that were scored as fit", now.fit),
        ("workers", "Living workers", len(now.workers)),
        ("pages_per_minute", "Captures in the last minute", now.pages_per_minute),
        ("seconds_left", "Time left for the known URLs", now.seconds_left),
    ]:
        if value is not None:
            Gauge(f"pagetruth_{name}", meaning, registry=registry).set(value)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


def _status() -> Status:
    return read_status(job_service().frontier, dataset().totals().results)
