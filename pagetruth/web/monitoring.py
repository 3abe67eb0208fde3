"""The crawl's status, for people, programs and Prometheus."""

from collections.abc import Iterator

from flask import Blueprint, Response, render_template
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from pagetruth.frontier.status import Status, read_status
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
    registry = CollectorRegistry()
    registry.register(_Gauges(read_status(job_service().frontier)))
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


class _Gauges(Collector):
    """No counters: a page that is queued again leaves the count it was in."""

    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        status = self._status
        states = {s: getattr(status, s) for s in ("waiting", "leased", "done", "postponed")}
        for name, meaning, label, values in [
            ("urls", "URLs in the frontier", "state", states),
            ("failed", "URLs that ended in a failure", "reason", status.failed),
            ("skipped", "URLs that were left out", "reason", status.skipped),
        ]:
            gauge = GaugeMetricFamily(f"pagetruth_{name}", meaning, labels=[label])
            for key, count in values.items():
                gauge.add_metric([key], count)
            yield gauge
        for name, meaning, value in [
            ("captured", "URLs that ended in a capture", status.captured),
            ("fit", "Captures that were scored as fit", status.fit),
            ("workers", "Living workers", len(status.workers)),
            ("pages_per_minute", "Captures in the last minute", status.pages_per_minute),
            ("seconds_left", "Time left for the known URLs", status.seconds_left),
        ]:
            if value is not None:
                yield GaugeMetricFamily(f"pagetruth_{name}", meaning, value)
