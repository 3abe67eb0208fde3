"""Asking for captures over HTTP."""

import io
import threading
import time

from flask import Blueprint, Response, abort, url_for
from werkzeug.exceptions import TooManyRequests

from pagetruth.frontier.rows import is_current
from pagetruth.net.addresses import refuse_loopback
from pagetruth.net.urls import BadUrlError, parse_url
from pagetruth.records.ids import CaptureId
from pagetruth.records.rows import IndexedPage
from pagetruth.records.state_options import state_plan
from pagetruth.records.values import duration, number
from pagetruth.records.viewports import viewport_named
from pagetruth.seeds import SeedList
from pagetruth.store.files import MissingFileError
from pagetruth.store.versions import latest_capture, newest_version
from pagetruth.web.answers import Job, Upload, json_answer
from pagetruth.web.api_input import parameters, query_parameters, seed_list
from pagetruth.web.dataset import dataset
from pagetruth.web.jobs import job_service

routes = Blueprint("api", __name__, url_prefix="/api")

DEFAULT_WAIT, LONGEST_WAIT = 60, 300
MAX_BACKLOG = 1000
MAX_WAITING_LISTS = 100
MAX_WAITERS = 24
CAPTURE_PARAMETERS = ("url", "viewport", "wait", "refresh", "states", "states_per_page")
_POLL_SECONDS = 0.1
_RETRY_AFTER = 30
_OPEN_STATES = {"waiting", "leased"}

_waiters = threading.Semaphore(MAX_WAITERS)


@routes.post("/capture")
def capture() -> Response:
    given = parameters(CAPTURE_PARAMETERS)
    try:
        address = parse_url(given.get("url", "").strip() or abort(400, "Give ?url=."))
    except BadUrlError as error:
        abort(400, f"The address {error}.")
    if refusal := refuse_loopback(address.hostname, job_service().config.allowed_networks):
        abort(403, refusal)
    viewport = viewport_named(given.get("viewport", "desktop").lower(), "viewport").name
    wait, refresh = _wait(given, DEFAULT_WAIT), given.get("refresh")
    stale_before = time.time() - duration("refresh", refresh) if refresh else 0
    states = state_plan(given)

    frontier, job_id = job_service().frontier, CaptureId.of(address.key, viewport).page
    page = latest_capture(job_service().index, job_id)
    if page and page.score and is_current(page.row, stale_before, states):
        return _ended(job_id, page)
    if frontier.urgent() >= MAX_BACKLOG:
        raise TooManyRequests(
            f"{MAX_BACKLOG:,} requests are waiting already.", retry_after=_RETRY_AFTER
        )
    frontier.add_urgent(address, viewport, stale_before, states)
    return _awaited(job_id, wait)


@routes.get("/jobs/<job_id>")
def job(job_id: str) -> Response:
    return _awaited(job_id, _wait(query_parameters(["wait"]), 0))


@routes.post("/lists")
def upload_list() -> Response:
    content = seed_list()
    SeedList("that was sent", file=io.BytesIO(content))  # refuses what no worker could read
    folder = job_service().drop_folder
    if len(folder.pending()) >= MAX_WAITING_LISTS:
        raise TooManyRequests(
            f"{MAX_WAITING_LISTS} lists are waiting already.", retry_after=_RETRY_AFTER
        )
    return list_report(folder.put(content))


@routes.get("/lists/<name>")
def list_report(name: str) -> Response:
    dropped = job_service().drop_folder.find(name) or abort(404, "There is no such list.")
    try:
        return Response(dataset().store.get(dropped.report_key), mimetype="application/json")
    except MissingFileError:
        job_service().ensure_worker(for_lists=True)
    link = url_for(".list_report", name=name, _external=True)
    return _accepted(Upload(name, "waiting", {"report": link}), link)


def _wait(given: dict[str, str], default: float) -> float:
    return number("wait", given.get("wait", default), float, 0, LONGEST_WAIT)


def _awaited(job_id: str, wait: float) -> Response:
    """Each waiter holds a thread, so those beyond the limit get their job at once."""
    may_wait = _waiters.acquire(blocking=False)
    give_up = time.monotonic() + wait * may_wait
    try:
        while (state := job_service().frontier.state_of(job_id)) in _OPEN_STATES:
            job_service().ensure_worker()
            if time.monotonic() >= give_up:
                link = url_for(".job", job_id=job_id, _external=True)
                pending = Job(
                    job=job_id,
                    state="leased" if state == "leased" else "waiting",
                    links={"job": link},
                )
                return _accepted(pending, link)
            time.sleep(_POLL_SECONDS)
    finally:
        if may_wait:
            _waiters.release()
    page = (
        newest_version(job_service().index, job_id)
        if CaptureId.parse(job_id).version == 1
        else None
    )
    return _ended(job_id, page or abort(404, "There is no such job."))


def _accepted(value: Job | Upload, link: str) -> Response:
    answer = json_answer(value, 202)
    answer.headers.update({"Location": link, "Retry-After": "1"})
    return answer


def _ended(job_id: str, page: IndexedPage) -> Response:
    row, score = page.row, page.score
    links = {"job": url_for(".job", job_id=job_id, _external=True)}
    if row.record:
        dataset().search_index.note(page)
        views = {
            "screenshot": "captures.screenshot",
            "record": "captures.record",
            "page": "views.page",
        }
        links |= {name: url_for(to, page_id=row.id, _external=True) for name, to in views.items()}
    ended = Job(
        job=job_id,
        state=row.outcome.value,
        url=row.url,
        time=row.time.isoformat(),
        reason=row.reason,
        detail=row.detail,
        record=row.record,
        screenshot=row.screenshot,
        score=score.value if score else None,
        fit=score.fit if score else None,
        links=links,
        states=[
            {
                name: url_for(f"captures.{name}", page_id=row.id, state=number, _external=True)
                for name in ("screenshot", "record")
            }
            for number in range(1, (row.states or 0) + 1)
        ],
    )
    return json_answer(ended, 200 if row.record else 422)
