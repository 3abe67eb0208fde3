"""The pages that show captures."""

import getpass
from collections import Counter

from flask import Blueprint, Response, render_template

from classifier import charts
from classifier.features import FEATURES
from pagetruth.frontier.status import Outcomes
from pagetruth.records.rows import IndexedPage
from pagetruth.store.index.search import LABEL_FILTERS, ORDERS, Search
from pagetruth.store.overlay import COLOURS
from pagetruth.store.selection import VERDICTS
from pagetruth.web import wording
from pagetruth.web.dataset import dataset
from pagetruth.web.query import QueryArgs

routes = Blueprint("views", __name__)

PAGE_SIZE = 24
_MOST_COMPARED = 12
_UNFIT_NAMES = {reason.value: words for reason, words in wording.UNFIT_NAMES.items()}
_MODEL_REASONS = list(
    dict.fromkeys(
        reason for f in FEATURES.values() for reason in (f.topic.against, f.topic.in_favour)
    )
)


@routes.app_context_processor
def _shared() -> dict[str, object]:
    own = {"user": getpass.getuser(), "command": dataset().command}
    return {"wording": wording, "colours": COLOURS, **own}


@routes.after_app_request
def _never_stale(response: Response) -> Response:
    """Without this, the back button would show old labels."""
    response.headers.setdefault("Cache-Control", "no-store")
    return response


@routes.get("/")
def gallery() -> str:
    filters, search_index = QueryArgs(), dataset().search_index
    given, (place, rows) = filters.given, filters.place(search_index)
    search = Search(
        place,
        viewport=given.get("viewport"),
        min_score=filters.number("least"),
        max_score=filters.number("most"),
        reason=given.get("reason"),
        label=filters.choice("label", LABEL_FILTERS) or None,
        verdict=filters.choice("verdict", VERDICTS) or None,
        flag=filters.choice("flag", wording.FLAGS.keys()) or None,
        cell=(given.get("column"), given.get("value")),
        trajectories=filters.switch("trajectories"),
        order=filters.choice("order", ORDERS, "newest"),
    )
    found = search_index.search(search, filters.before, PAGE_SIZE + 1)
    pages = list(found.values())[:PAGE_SIZE]
    kept = {page.row.capture_id.page for page in rows if page.row.record}
    return render_template(
        "gallery.html",
        pages=pages,
        disputed={
            p.row.id for p in pages if p.label and search_index.label_history(p.row.id).is_disputed
        },
        count=search_index.count(search)
        if filters.before or len(found) > PAGE_SIZE
        else len(found),
        given=given,
        place=place,
        failed=[page for page in rows if page.row.reason and page.row.capture_id.page not in kept],
        paging=filters.paging(list(found), PAGE_SIZE),
        totals=dataset().totals(),
        model_reasons=_MODEL_REASONS,
    )


@routes.get("/pages/<page_id>")
def page(page_id: str) -> str:
    shown = dataset().capture(page_id)
    return render_template("viewer.html", page=shown, others=len(_captures_like(shown)) - 1)


@routes.get("/pages/<page_id>/compare")
def compare(page_id: str) -> str:
    shown = dataset().capture(page_id)
    captures = _captures_like(shown)
    # Added shots are no versions of one another, or of a crawl's capture.
    latest = {page.row.capture_id.page: page for page in reversed(captures)}
    versions = [p for p in captures if p.row.capture_id.page == shown.row.capture_id.page]
    kinds = "Screens" if any(p.row.is_added for p in captures) else "Viewports and profiles"
    groups = {
        kinds: sorted(latest.values(), key=lambda p: p.row.capture_id),
        "Over time, newest first": versions,
    }
    return render_template("compare.html", page=shown, groups=groups, most=_MOST_COMPARED)


@routes.get("/label")
def label() -> str:
    return render_template("viewer.html", page=None)


@routes.get("/overview")
def overview() -> str:
    totals = dataset().totals()
    reasons = Counter[str]()
    for reason, count in totals.reasons.items():
        reasons[_UNFIT_NAMES.get(reason, reason.capitalize())] += count
    return render_template(
        "overview.html",
        location=dataset().store.location,
        totals=totals,
        outcomes=Outcomes.of(totals.results),
        charts=[
            charts.score_distribution({"": totals.scores}, totals.sampled_every),
            charts.score_by_element_count(totals.scores, totals.elements),
        ],
        bars={
            "Why captures are unfit": reasons.most_common(),
            "Captures by viewport": totals.viewports.most_common(10),
        },
    )


def _captures_like(page: IndexedPage) -> list[IndexedPage]:
    """All captures of the page's URL, newest first."""
    found = {p.row.id: p for p in [page, *dataset().search_index.of_url(page.row.capture_id.hash)]}
    captures = (each for each in found.values() if each.row.record)
    return sorted(captures, key=lambda each: each.row.capture_id.version, reverse=True)
