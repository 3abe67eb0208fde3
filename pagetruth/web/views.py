"""The pages that show captures."""

import getpass

from flask import Blueprint, Response, abort, render_template

from classifier.features import FEATURES
from pagetruth.net.urls import PageUrl
from pagetruth.records.ids import page_hash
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
_YES_OR_NO = {"yes": True, "no": False}
_MODEL_REASONS = list(
    dict.fromkeys(
        reason for f in FEATURES.values() for reason in (f.topic.against, f.topic.in_favour)
    )
)


@routes.app_context_processor
def _shared() -> dict[str, object]:
    return {"wording": wording, "colours": COLOURS, "user": getpass.getuser()}


@routes.after_app_request
def _never_stale(response: Response) -> Response:
    """Without this, the back button would show old labels."""
    response.headers.setdefault("Cache-Control", "no-store")
    return response


@routes.get("/")
def gallery() -> str:
    filters, search_index = QueryArgs(), dataset().search_index
    given, address = filters.given, filters.address()
    if ("column" in given) != ("value" in given):
        abort(400, "To filter by a seed column, give both the column and its value.")
    is_page = address and (address.rest != "/" or not address.scheme_guessed)
    rows = _rows_of(address) if address and is_page else None
    search = Search(
        site=None if is_page else filters.site() or None,
        viewport=given.get("viewport"),
        min_score=filters.number("least"),
        max_score=filters.number("most"),
        reason=given.get("reason"),
        label=filters.choice("label", LABEL_FILTERS) or None,
        verdict=filters.choice("verdict", VERDICTS) or None,
        flag=filters.choice("flag", wording.FLAGS.keys()) or None,
        columns={given["column"]: given["value"]} if "column" in given else None,
        trajectories=_YES_OR_NO.get(filters.choice("trajectories", _YES_OR_NO)),
        ids=None if rows is None else [page.row.id for page in rows],
        order=filters.choice("order", ORDERS, "newest"),
    )
    found = search_index.search(search, filters.before, PAGE_SIZE + 1)
    pages = list(found.values())[:PAGE_SIZE]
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
        site=filters.site(),
        is_page=is_page,
        failed=[page for page in rows or [] if page.row.reason],
        paging=filters.paging(list(found), PAGE_SIZE),
        totals=dataset().overview().totals,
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
    return render_template(
        "overview.html", overview=dataset().overview(), location=dataset().store.location
    )


def _rows_of(address: PageUrl) -> list[IndexedPage]:
    plain = address.without_noise()
    urls = {address.url, *(plain._replace(scheme=scheme).url for scheme in ("http", "https"))}
    return dataset().search_index.of_url(page_hash(address.key), urls)


def _captures_like(page: IndexedPage) -> list[IndexedPage]:
    """All captures of the page's URL, newest first."""
    found = {p.row.id: p for p in [page, *dataset().search_index.of_url(page.row.capture_id.hash)]}
    captures = (each for each in found.values() if each.row.record)
    return sorted(captures, key=lambda each: each.row.capture_id.version, reverse=True)
