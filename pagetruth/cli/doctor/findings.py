"""The result of one check."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple, ParamSpec

from pagetruth.records.errors import PagetruthError

Arguments = ParamSpec("Arguments")


class Verdict(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "FAILED"
    SKIPPED = "skipped"


class Finding(NamedTuple):
    subject: str
    verdict: Verdict
    detail: str
    """What was found, and after a failure what to do."""

    def __str__(self) -> str:
        return f"{self.verdict:<8} {self.subject:<9} {' '.join(self.detail.splitlines())}"


def tried(
    subject: str, trial: Callable[Arguments, str], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Finding:
    """`trial` says what it found, or raises PagetruthError."""
    try:
        return Finding(subject, Verdict.OK, trial(*args, **kwargs))
    except PagetruthError as error:
        return Finding(subject, Verdict.FAILED, str(error))
