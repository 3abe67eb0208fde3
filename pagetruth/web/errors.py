"""Errors as answers: JSON from the API, and a page from the app."""

from typing import Any, cast

import msgspec
from flask import render_template, request
from flask.typing import ResponseReturnValue
from waitress.channel import HTTPChannel
from waitress.task import ErrorTask
from werkzeug.exceptions import HTTPException

from pagetruth.records.errors import InputError
from pagetruth.store.files import MissingFileError
from pagetruth.web.answers import Refusal

_STATUSES: dict[type, int] = {InputError: 400, MissingFileError: 404}


def explain(error: Exception) -> ResponseReturnValue:
    """Flask hands an unexpected exception over as an HTTPException with status 500."""
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    else:
        status, message, headers = _STATUSES.get(type(error), 503), str(error), []
    if f"{request.path}/".startswith("/api/"):
        return {"error": message}, status, headers
    return render_template("error.html", status=status, message=message), status, headers


class _JsonErrorTask(ErrorTask):
    def execute(self) -> None:
        error = cast(Any, self.request).error
        body = msgspec.json.encode(Refusal(f"{error.reason}: {error.body}"))
        self.status = f"{error.code} {error.reason}"
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        self.content_length = len(body)
        self.write(body)


class JsonErrorChannel(HTTPChannel):
    """waitress itself answers a request that is malformed or too large, before Flask sees it."""

    error_task_class = _JsonErrorTask
