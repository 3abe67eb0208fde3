from enum import IntEnum
from typing import TYPE_CHECKING

from pagetruth.records.errors import InputError, PagetruthError

if TYPE_CHECKING:
    from crawler.run.stats import RunStats


class ExitStatus(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 130

    @classmethod
    def for_error(cls, error: PagetruthError) -> "ExitStatus":
        return cls.BAD_INPUT if isinstance(error, InputError) else cls.FAILED

    @classmethod
    def for_run(
        cls, error: PagetruthError | None, stats: "RunStats", finish_reason: str | None
    ) -> "ExitStatus":
        if error:
            return cls.for_error(error)
        if finish_reason == "shutdown":
            return cls.INTERRUPTED
        return cls.FAILED if stats.all_failed or stats.unscored else cls.DONE
