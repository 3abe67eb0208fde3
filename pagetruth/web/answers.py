"""What the API answers with."""

from typing import Literal

import msgspec
from flask import Response

from pagetruth.records.outcomes import Reason


class Job(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One URL at one viewport. `record` and `screenshot` are keys in the store."""

    job: str
    state: Literal["waiting", "leased", "captured", "failed", "skipped"]
    url: str | None = None
    time: str | None = None
    reason: Reason | None = None
    detail: str | None = None
    record: str | None = None
    screenshot: str | None = None
    score: float | None = None
    fit: bool | None = None
    links: dict[str, str]
    states: list[dict[str, str]] = []
    """The links to each state's `screenshot` and `record`."""


class Upload(msgspec.Struct):
    """A list that no worker has read yet."""

    list_name: str = msgspec.field(name="list")
    state: Literal["waiting"]
    links: dict[str, str]


class Refusal(msgspec.Struct):
    error: str


def json_answer(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
