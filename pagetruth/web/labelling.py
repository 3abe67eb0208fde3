"""The queue of captures to label, and saving labels."""

import getpass
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from flask import Blueprint, Response, abort, render_template, request

from pagetruth.records.label_history import EVERYONE, Entry, LabelHistory
from pagetruth.records.rows import Label, Unfit
from pagetruth.web.answers import json_answer
from pagetruth.web.api_input import json_body
from pagetruth.web.dataset import dataset
from pagetruth.web.label_files import export_labels, import_labels
from pagetruth.web.label_rows import MAX_NAME_LENGTH, checked_time

routes = Blueprint("labelling", __name__)

RANDOM_EVERY = 5
CLAIM_SECONDS = 300
_MAX_SKIPPED = 10_000
_Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
_Token = Annotated[str, msgspec.Meta(min_length=1, max_length=40)]


class _Turn(msgspec.Struct):
    turn: int = 0
    skipped: Annotated[set[str], msgspec.Meta(max_length=_MAX_SKIPPED)] = set()
    labeller: _Token | None = None
    """With it, the capture is kept from other labellers for a while."""
    leaving: str | None = None
    """The capture that the labeller had, and now leaves to the others."""
    returning: str | None = None
    """The one that the labeller goes back to, in place of a new one."""


class _Verdict(msgspec.Struct):
    fit: bool
    by: _Name
    reason: Unfit | None = None
    held_out: bool = False
    settles: bool = False
    time: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    """Given only to put an earlier label back."""
    entry: _Token | None = None
    """An id for this change, by which it can be undone, and sent again without harm."""


class _Undo(msgspec.Struct):
    by: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)]
    undoes: _Token


class _Renaming(msgspec.Struct):
    old: _Name
    new: _Name


@routes.post("/api/queue")
def next_in_queue() -> Response:
    asked, search_index = json_body(_Turn), dataset().search_index
    queue, labeller = search_index.queue, asked.labeller
    if labeller and asked.leaving:
        search_index.claim(asked.leaving, labeller, 0)
    if labeller and asked.returning:
        search_index.claim(asked.returning, labeller, CLAIM_SECONDS)
        return json_answer({"page": dataset().capture(asked.returning), "held_out": False})
    sources = [(queue.uncertain, False), (queue.held_out, True)]
    if asked.turn % RANDOM_EVERY == RANDOM_EVERY - 1:
        sources.reverse()
    for source, is_held_out in sources:
        for page in source(asked.skipped):
            if not labeller or search_index.claim(page.row.id, labeller, CLAIM_SECONDS):
                return json_answer({"page": page, "held_out": is_held_out})
    skipped = queue.count(asked.skipped)
    left = {"skipped": skipped, "with_others": queue.count() - skipped}
    return json_answer({"page": None, "held_out": False} | left)


@routes.get("/api/pages/<page_id>")
def page(page_id: str) -> Response:
    return json_answer(dataset().capture(page_id))


@routes.get("/api/pages/<page_id>/labels")
def labels(page_id: str) -> Response:
    dataset().capture(page_id)
    return _described(dataset().search_index.label_history(page_id))


@routes.route("/api/pages/<page_id>/label", methods=["PUT", "DELETE"])
def set_label(page_id: str) -> Response:
    """DELETE removes the label of the person in `by`, or without it everyone's."""
    site, search_index = dataset().capture(page_id).row.site, dataset().search_index
    if request.method == "DELETE":
        given = {name: request.args[name] for name in ("by", "entry") if name in request.args}
        removal = _entry(given.get("entry"), by=given.get("by", EVERYONE))
        if len(removal.by) > MAX_NAME_LENGTH or len(removal.id) > 40 or given.get("by") == "":
            abort(400, f"by must have 1 to {MAX_NAME_LENGTH} characters, and entry at most 40.")
        return json_answer(
            search_index.change_labels(page_id, lambda h: h.with_entry(removal)).label
        )

    verdict = json_body(_Verdict)
    try:
        time = checked_time(verdict.time) if verdict.time else datetime.now(UTC)
    except ValueError as error:
        abort(400, str(error).capitalize())
    is_held_out = verdict.held_out or search_index.queue.is_held_out(site)

    def labelled(history: LabelHistory) -> LabelHistory:
        label = Label(
            fit=verdict.fit,
            reason=None if verdict.fit else verdict.reason or Unfit.OTHER,
            by=verdict.by,
            time=time,
            held_out=is_held_out or history.is_held_out,
        )
        return history.with_entry(_entry(verdict.entry, label.by, label, verdict.settles))

    return json_answer(search_index.change_labels(page_id, labelled).label)


@routes.post("/api/pages/<page_id>/label/undo")
def undo(page_id: str) -> Response:
    dataset().capture(page_id)
    given = json_body(_Undo)
    entry = Entry(id=f"undo-{given.undoes}", by=given.by, undoes=given.undoes)
    return _described(dataset().search_index.change_labels(page_id, lambda h: h.with_entry(entry)))


@routes.post("/api/rename")
def rename() -> Response:
    names = json_body(_Renaming)
    return json_answer({"captures": dataset().search_index.rename(names.old, names.new)})


@routes.get("/labels.csv")
def download() -> Response:
    content, _ = export_labels(dataset().search_index)
    headers = {"Content-Disposition": "attachment; filename=labels.csv"}
    return Response(content, mimetype="text/csv", headers=headers)


@routes.post("/labels.csv")
def upload() -> str:
    file = request.files.get("file") or abort(400, "Choose a file of labels.")
    importer = request.form.get("by", "").strip() or getpass.getuser()
    imported = import_labels(file.stream, dataset().search_index, importer)
    return render_template("imported.html", imported=imported)


def _entry(name: str | None, by: str, label: Label | None = None, settles: bool = False) -> Entry:
    entry = Entry(by=by, label=label, settles=settles)
    return msgspec.structs.replace(entry, id=name) if name else entry


def _described(history: LabelHistory) -> Response:
    own = {"labels": list(history.labels.values()), "disputed": history.is_disputed}
    own["settled_by"] = [by for by, entry in history.current.items() if entry.settles]
    return json_answer({"label": history.label, "history": history.entries} | own)
