"""The URLs that have no capture, and queueing them again."""

from collections.abc import Iterator
from http import HTTPStatus

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import IndexedPage
from pagetruth.web.dataset import dataset
from pagetruth.web.jobs import job_service
from pagetruth.web.query import QueryArgs

routes = Blueprint("failures", __name__)

_PAGE_SIZE, _BATCH = 50, 1000
_GROUPS = {
    **{
        o.value: [r.value for r in Reason if r.outcome is o]
        for o in (Outcome.FAILED, Outcome.SKIPPED)
    },
    **{reason.value: [reason.value] for reason in Reason},
}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@routes.get("/failures")
def page() -> str:
    filters = QueryArgs()
    found = dataset().search_index.failures(*_chosen(filters), filters.before, _PAGE_SIZE + 1)
    pages = list(found.values())[:_PAGE_SIZE]
    return render_template(
        "failures.html",
        pages=pages,
        queued=_queued_among(pages),
        requeued=filters.number("requeued"),
        given=filters.given,
        counts=dataset().overview().totals.failures,
        phrases=_PHRASES,
        paging=filters.paging(list(found), _PAGE_SIZE),
    )


@routes.post("/failures")
def requeue() -> ResponseReturnValue:
    """Requeue the failure in `id`, or all that match the query's filters."""
    filters, frontier, search_index = QueryArgs(), job_service().frontier, dataset().search_index
    if "id" in request.form:
        failed = search_index.get(request.form["id"])
        if not (failed and failed.row.reason):
            abort(404, "That URL has no failure now. It may have been captured since.")
        count = frontier.requeue([failed.row.capture_id.page])
    else:
        count = sum(
            frontier.requeue(p.row.capture_id.page for p in batch) for batch in _all(filters)
        )
    kept = {name: filters.given.get(name) for name in ("reason", "site", "before")}
    return redirect(url_for(".page", requeued=count, **kept), 303)  # type: ignore[arg-type]


def _chosen(filters: QueryArgs) -> tuple[list[str], str]:
    return _GROUPS[filters.choice("reason", _GROUPS, "failed")], filters.site()


def _all(filters: QueryArgs) -> Iterator[list[IndexedPage]]:
    before = None
    while batch := dataset().search_index.failures(*_chosen(filters), before, _BATCH):
        yield list(batch.values())
        before = min(batch)


def _queued_among(pages: list[IndexedPage]) -> set[str]:
    """Empty if the frontier is down, so that the list can still be shown."""
    if not pages:
        return set()
    try:
        frontier = job_service().frontier
        states = {page.row.id: frontier.state_of(page.row.capture_id.page) for page in pages}
    except PagetruthError:
        return set()
    return {page_id for page_id, state in states.items() if state in {"waiting", "leased"}}
