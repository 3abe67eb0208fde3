"""The app's pages."""

import getpass
import math

from flask import Blueprint, abort, render_template, request, url_for

from classifier.features import FEATURES
from crawler.web.dataset import dataset
from pagestore.index.catalogue import LABEL_FILTERS, Search
from pagestore.overlay import COLOURS
from pagestore.rows import Unfit

routes = Blueprint("views", __name__)

PAGE_SIZE = 24
_UNFIT_NAMES = {
    Unfit.ERROR: "Error page",
    Unfit.BLOCKED: "Bot wall or block",
    Unfit.LOGIN_WALL: "Login wall",
    Unfit.PLACEHOLDER: "Parked or default",
    Unfit.BLANK: "Blank or loading",
    Unfit.UNSTYLED: "Unstyled, assets missing",
    Unfit.OVERLAP: "Boxes overlap",
    Unfit.OVERLAY: "Under an overlay",
    Unfit.TOO_LITTLE: "Too little information",
    Unfit.OTHER: "Other",
}
_MODEL_REASONS = list(dict.fromkeys(feature.topic.against for feature in FEATURES.values()))


@routes.app_context_processor
def _shared() -> dict[str, object]:
    return {"unfit_names": _UNFIT_NAMES, "colours": COLOURS}


@routes.get("/")
def gallery() -> str:
    given = {name: value.strip() for name, value in request.args.items() if value.strip()}
    search = Search(
        **{name: given.get(name, "") for name in ("site", "viewport", "reason", "label")},
        least_score=_number(given, "least"),
        most_score=_number(given, "most"),
    )
    before, catalogue = int(_number(given, "before") or 0), dataset().catalogue
    found = catalogue.search(search, before, PAGE_SIZE + 1)
    positions = list(found)[:PAGE_SIZE]
    filters = {
        name: value for name, value in given.items() if name.isalpha() and name != "endpoint"
    }

    def link(before: int | None) -> str:
        return url_for(".gallery", **(filters | {"before": before}))  # type: ignore[arg-type]

    return render_template(
        "gallery.html",
        pages=[found[position] for position in positions],
        count=catalogue.count(search),
        given=given,
        older=link(positions[-1]) if len(found) > PAGE_SIZE else None,
        newest=link(None) if before else None,
        viewports=sorted(dataset().overview().totals.viewports),
        model_reasons=_MODEL_REASONS,
        label_filters=LABEL_FILTERS,
    )


@routes.get("/pages/<page_id>")
def page(page_id: str) -> str:
    return render_template("viewer.html", page=dataset().capture(page_id), user=getpass.getuser())


@routes.get("/label")
def label() -> str:
    return render_template("viewer.html", page=None, user=getpass.getuser())


@routes.get("/overview")
def overview() -> str:
    return render_template(
        "overview.html", overview=dataset().overview(), location=dataset().store.location
    )


def _number(given: dict[str, str], name: str) -> float | None:
    try:
        value = float(given[name]) if name in given else None
    except ValueError:
        value = math.nan
    if value is not None and not 0 <= value < 2**53:
        abort(400, f"The filter {name} must be a number of 0 or more.")
    return value
