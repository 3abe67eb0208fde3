"""The crawl's status, for people, programs and Prometheus."""

from flask import Blueprint, Response, render_template
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from pagetruth.frontier.status import read_status
from pagetruth.web.answers import json_answer
from pagetruth.web.jobs import job_service

routes = Blueprint("monitoring", __name__)


@routes.get("/status")
def page() -> str:
    now = read_status(job_service().frontier)
    rates = [(worker.name, worker.captured_per_minute) for worker in now.workers]
    return render_template("status.html", status=now, rates=rates)


@routes.get("/api/status")
def status() -> Response:
    return json_answer(read_status(job_service().frontier))


@routes.get("/metrics")
def metrics() -> Response:
    """Only gauges: a page that is queued again leaves the count it was in."""
    now, registry = read_status(job_service().frontier), CollectorRegistry()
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
