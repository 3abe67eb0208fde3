"""The URLs whose last attempt failed or was skipped, and queueing them again."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from http import HTTPStatus

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pagetruth.frontier import requeueing
from pagetruth.records.errors import PagetruthError
from pagetruth.records.outcomes import Outcome, Reason
from pagetruth.records.rows import IndexedPage
from pagetruth.store.index.outcomes import FailureSearch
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
    filters, search_index = QueryArgs(), dataset().search_index
    search = _search(filters)
    found = search_index.failures(search, filters.before, _PAGE_SIZE + 1)
    pages = list(found.values())[:_PAGE_SIZE]
    others = replace(search, has_capture=not search.has_capture)
    return render_template(
        "failures.html",
        pages=pages,
        search=search,
        count=search_index.count_failures(search),
        others=search_index.count_failures(others),
        queued=_queued_among(pages),
        requeued=filters.number("requeued"),
        not_requeued={why: filters.number(name) for name, why in requeueing.NOT_REQUEUED.items()},
        given=filters.given,
        counts=dataset().totals().results,
        phrases=_PHRASES,
        paging=filters.paging(list(found), _PAGE_SIZE),
    )


@routes.post("/failures")
def requeue() -> ResponseReturnValue:
    """Requeue the failure in `id`, or all that match the query's filters."""
    filters = QueryArgs()
    if "id" in request.form:
        failed = dataset().search_index.get(request.form["id"])
        if not (failed and failed.row.reason):
            abort(404, "That URL has no failure now. It may have been captured since.")
        counts = _requeue([failed])
    else:
        counts = sum(map(_requeue, _all(_search(filters))), Counter[str]())
    kept = {name: filters.given.get(name) for name in ("reason", "site", "captured", "before")}
    return redirect(url_for(".page", **{"requeued": 0, **counts, **kept}), 303)  # type: ignore[arg-type]


def _search(filters: QueryArgs) -> FailureSearch:
    reasons = _GROUPS[filters.choice("reason", _GROUPS, "failed")]
    place, _ = filters.place(dataset().search_index)
    return FailureSearch(reasons, place, has_capture=bool(filters.switch("captured")))


def _all(search: FailureSearch) -> Iterator[list[IndexedPage]]:
    before = None
    while batch := dataset().search_index.failures(search, before, _BATCH):
        yield list(batch.values())
        before = min(batch)


def _requeue(pages: list[IndexedPage]) -> Counter[str]:
    return requeueing.requeue(job_service().frontier, [page.row.capture_id.page for page in pages])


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
