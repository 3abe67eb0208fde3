"""A capture's files."""

import functools
import io
import mimetypes
import posixpath

import msgspec
from flask import Blueprint, Response, abort

from pagetruth.records.record import decode_record, encode_record
from pagetruth.records.states import state_name
from pagetruth.records.trajectories import screen_name
from pagetruth.store.captures import decode_image, key_beside, load_html
from pagetruth.web.answers import json_answer
from pagetruth.web.dataset import dataset
from pagetruth.web.states import summarise_states

routes = Blueprint("captures", __name__, url_prefix="/pages/<page_id>")

_THUMBNAIL_WIDTH = 420
_UNCHANGING = {"Cache-Control": "private, max-age=86400"}


@routes.get("/screenshot")
@routes.get("/states/<int:state>/screenshot")
@routes.get("/screens/<int:screen>/screenshot")
def screenshot(page_id: str, state: int | None = None, screen: int | None = None) -> Response:
    key = _key_of(dataset().capture(page_id).row.screenshot, page_id, state, screen)
    kind = mimetypes.guess_type(key)[0] or "image/webp"
    return Response(dataset().store.get(key), mimetype=kind, headers=_UNCHANGING)


@routes.get("/states")
def states(page_id: str) -> Response:
    row = dataset().capture(page_id).row
    keys = [_key_of(row.record, page_id, number + 1) for number in range(row.states or 0)]
    return json_answer(summarise_states(dataset().store, keys))


@routes.get("/trajectories")
def trajectories(page_id: str) -> Response:
    key = dataset().capture(page_id).row.record or ""
    found = decode_record(dataset().store.get(key)).trajectories
    return Response(msgspec.json.encode(found), mimetype="application/json", headers=_UNCHANGING)


@routes.get("/thumbnail")
@routes.get("/states/<int:state>/thumbnail")
def thumbnail(page_id: str, state: int | None = None) -> Response:
    key = _key_of(dataset().capture(page_id).row.screenshot, page_id, state)
    content = _thumbnail(key, is_whole=state is not None)
    return Response(content, mimetype="image/jpeg", headers=_UNCHANGING)


@routes.get("/record")
@routes.get("/states/<int:state>/record")
@routes.get("/screens/<int:screen>/record")
def record(page_id: str, state: int | None = None, screen: int | None = None) -> Response:
    key = _key_of(dataset().capture(page_id).row.record, page_id, state, screen)
    found = decode_record(dataset().store.get(key))
    return Response(encode_record(found), mimetype="application/json", headers=_UNCHANGING)


@routes.get("/html")
@routes.get("/states/<int:state>/html")
@routes.get("/screens/<int:screen>/html")
def html(page_id: str, state: int | None = None, screen: int | None = None) -> Response:
    """As text. Served as HTML, a stranger's page would run with the app's rights."""
    store = dataset().store
    key = _key_of(dataset().capture(page_id).row.record, page_id, state, screen)
    return Response(load_html(store, key, decode_record(store.get(key))), mimetype="text/plain")


def _key_of(of_page: str | None, page_id: str, state: int | None, screen: int | None = None) -> str:
    """The key of the page's file, or of the same file of a state or a trajectory's screen."""
    name, _, ending = posixpath.basename(of_page or "").partition(".")
    if of_page and screen is not None:
        return key_beside(of_page, f"{screen_name(name, screen)}.{ending}")
    if state is None or not of_page:
        return of_page or ""
    if not 1 <= state <= (dataset().capture(page_id).row.states or 0):
        abort(404, "There is no such state.")
    return key_beside(of_page, f"{state_name(name, state)}.{ending}")


@functools.lru_cache(maxsize=2000)
def _thumbnail(key: str, is_whole: bool) -> bytes:
    image, file = decode_image(dataset().store.get(key)), io.BytesIO()
    top = (
        image
        if is_whole
        else image.crop((0, 0, image.width, min(image.height, image.width * 3 // 4)))
    )
    top.thumbnail((_THUMBNAIL_WIDTH, _THUMBNAIL_WIDTH))
    top.save(file, "jpeg", quality=80)
    return file.getvalue()
