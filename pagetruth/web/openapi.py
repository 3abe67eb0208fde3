"""The API's description, with the schemas of the types that it answers with."""

from typing import Any

import msgspec
from flask import Blueprint, Response

from pagetruth.frontier.status import Status
from pagetruth.records.version import __version__
from pagetruth.seeds.drop_folder import Report
from pagetruth.web import api
from pagetruth.web.answers import Job, Refusal, Upload, json_answer

routes = Blueprint("openapi", __name__)

_TYPES = (Job, Refusal, Report, Status, Upload)
_JOB_ANSWERS: dict[int, tuple[type, str]] = {
    200: (Job, "Captured"),
    202: (Job, "Not done yet; poll `links.job`"),
    422: (Job, "It ended without a capture, for `reason`"),
}
_LIST_ANSWERS: dict[int, tuple[type, str]] = {
    200: (Report, "A worker has read it"),
    202: (Upload, "Not read yet; poll `links.report`"),
}
_USUAL_REFUSALS = {
    400: "Bad input",
    401: "No token",
    500: "A fault in the server",
    503: "A part of the service is down",
}


@routes.get("/api/openapi.json")
def description() -> Response:
    _, schemas = msgspec.json.schema_components(_TYPES, ref_template="#/components/schemas/{name}")
    return json_answer(
        {
            "openapi": "3.1.0",
            "info": {"title": "Pagetruth", "version": __version__},
            "security": [{}, {"token": []}],
            "paths": _paths(),
            "components": {
                "schemas": schemas,
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        }
    )


def _paths() -> dict[str, Any]:
    wait = _parameter("wait", "Seconds to wait for the end", "number")
    wait["schema"] |= {"minimum": 0, "maximum": api.LONGEST_WAIT}
    capture = _operation(
        f"Capture a URL ahead of the queue, and by default wait {api.DEFAULT_WAIT} s for it",
        _JOB_ANSWERS,
        {403: "A loopback address", 429: f"{api.MAX_BACKLOG} requests are waiting"},
        _parameter("url", "A URL or a domain. It is required, here or in the body"),
        _parameter("viewport", "desktop, tablet, mobile or WIDTHxHEIGHT"),
        _parameter("refresh", "Capture again if the last capture is older, such as 7d or 0s"),
        _parameter("states", "all, none, or some of scroll, open and hover"),
        _parameter("states_per_page", "The most states to take", "integer"),
        wait,
    )
    fields = {each["name"]: each["schema"] for each in capture["parameters"]}
    body = {"schema": {"type": "object", "properties": fields, "additionalProperties": False}}
    capture["requestBody"] = {
        "content": {"application/json": body, "application/x-www-form-urlencoded": body}
    }
    upload = _operation(
        "Put a seed list in the drop folder",
        _LIST_ANSWERS,
        {413: "Over 100 MB", 429: f"{api.MAX_WAITING_LISTS} lists are waiting"},
    )
    form = {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}}
    upload["requestBody"] = {
        "content": {
            "application/octet-stream": {},
            "application/json": {"schema": {"type": "array", "items": {"type": "string"}}},
            "multipart/form-data": {"schema": form},
        }
    }
    in_path, missing = {"in": "path", "required": True}, {404: "There is none of that name"}
    job_id, name = _parameter("job_id", "A job") | in_path, _parameter("name", "A list") | in_path
    return {
        "/api/capture": {"post": capture},
        "/api/jobs/{job_id}": {
            "get": _operation("Poll a job", _JOB_ANSWERS, missing, job_id, wait)
        },
        "/api/lists": {"post": upload},
        "/api/lists/{name}": {"get": _operation("A list's report", _LIST_ANSWERS, missing, name)},
        "/api/status": {"get": _operation("How the crawl stands", {200: (Status, "Now")}, {})},
    }


def _parameter(name: str, meaning: str, kind: str = "string") -> dict[str, Any]:
    return {"name": name, "in": "query", "description": meaning, "schema": {"type": kind}}


def _operation(
    summary: str,
    answers: dict[int, tuple[type, str]],
    refusals: dict[int, str],
    *parameters: dict[str, Any],
) -> dict[str, Any]:
    refusals = _USUAL_REFUSALS | refusals
    responses = {
        str(status): {
            "description": meaning,
            "content": {
                "application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}
            },
        }
        for status, (kind, meaning) in (
            answers | {s: (Refusal, m) for s, m in refusals.items()}
        ).items()
    }
    return {"summary": summary, "parameters": parameters, "responses": responses}
